package dev.ratelimit.it.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Exit;
import dev.ratelimit.harness.Jdk;
import dev.ratelimit.harness.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A limited server, and the rule that describes it. */
abstract class HostCase {
  /** What the programs print when they lose no call. */
  static final String ALL_OK = "200 200 200 200 200 200\n";

  @AutoClose final LimitedServer server = new LimitedServer();
  @TempDir Path directory;
  Path rules;

  @BeforeEach
  void writeRules() throws IOException {
    writeRules(LimitedServer.LIMIT, LimitedServer.WINDOW.toMillis() + "ms");
  }

  /** The margin is the most that a rule could want, which spares slow machines a hint about it. */
  void writeRules(int requests, String per) throws IOException {
    rules =
        write(
            "rules.json",
            """
            {"rules": [{
              "name": "api", "match": {"host": "127.0.0.1", "path": "/api/**"},
              "limits": [{"requests": %d, "per": "%s", "margin": "1m"}], "retry": {"backoff": "10ms"}
            }]}
            """
                .formatted(requests, per));
  }

  Path write(String name, String text) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  static Jvm plain(int version) {
    return Jvm.on(Jdk.of(version)).frugal();
  }

  Jvm governed(int version) {
    return plain(version).agent(rules);
  }

  /** The program printed this and nothing else, and the server never had to refuse it. */
  void assertStayedInQuota(Exit exit, String output) {
    assertThat(exit).isEqualTo(new Exit(0, output, ""));
    assertThat(server.refused).hasValue(0);
  }
}
