package dev.ratelimit.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Jdk;
import dev.ratelimit.harness.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rules that only observe leave a client's own retries alone. */
class ObserveModeIT extends Topic {
  @Test
  void apache5StillRetriesOnce(@TempDir Path scratch) throws Exception {
    Path rules =
        Files.writeString(
            scratch.resolve("rules.json"),
            """
            {"mode": "observe", "rules": [{"match": {"host": "127.0.0.1"}}]}
            """);
    Jvm jvm =
        Jvm.on(Jdk.current())
            .frugal()
            .agent(rules)
            .classPath(Application.libraries(Matrix.newestWith("Apache5")))
            .classPath(List.of(Application.programs()));
    try (server;
        Application running = new Application(jvm)) {
      join(running, Client.blocking("Apache5"));
      server.answers(Server.status(429), Server.status(429));

      assertAnswered(call(get("any", "item")), 429);
      assertThat(server.arrivals).hasSize(2);
    }
  }
}
