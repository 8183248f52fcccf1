package dev.ratelimit.it.operating;

import static org.assertj.core.api.Assertions.assertThat;

import app.operating.Job;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.ratelimit.harness.Exit;
import dev.ratelimit.harness.Fork;
import dev.ratelimit.harness.Jdk;
import dev.ratelimit.harness.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** What an operator starts from: a directory with ratelimit.jar and app.jar, and an API. */
abstract class Workplace {
  static final String WITH_RULES = "java -javaagent:ratelimit.jar=rules.json -jar app.jar";

  @TempDir Path directory;
  Api api;

  @BeforeEach
  void furnish() throws IOException {
    api = new Api();
    Files.copy(Jvm.agentJar(), directory.resolve("ratelimit.jar"));
    Manifest manifest = new Manifest();
    Attributes main = manifest.getMainAttributes();
    main.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    main.put(Attributes.Name.MAIN_CLASS, Job.class.getName());
    main.put(Attributes.Name.CLASS_PATH, Jvm.locationOf(Job.class).toUri().toString());
    new JarOutputStream(Files.newOutputStream(directory.resolve("app.jar")), manifest).close();
  }

  @AfterEach
  void stopApi() {
    api.close();
  }

  Path rules(String json) throws IOException {
    return Files.writeString(directory.resolve("rules.json"), json);
  }

  /** One rule, named billing, for the API. */
  static String billing(int requests, String per) {
    return """
    {"rules": [{"name": "billing", "match": {"host": "127.0.0.1"},
                "limits": [{"requests": %d, "per": "%s"}]}]}
    """
        .formatted(requests, per);
  }

  Jvm jvm(Jdk jdk) {
    return Jvm.on(jdk).frugal().directory(directory);
  }

  /** Starts a command line of the form {@code java FLAGS -jar FILE ARGUMENTS}. */
  Fork start(String command) {
    return start(jvm(Jdk.current()), command);
  }

  static Fork start(Jvm jvm, String command) {
    String[] words = command.split(" ");
    int jar = List.of(words).indexOf("-jar");
    assertThat(words[0]).isEqualTo("java");
    return jvm.flags(Arrays.copyOfRange(words, 1, jar))
        .startJar(Path.of(words[jar + 1]), Arrays.copyOfRange(words, jar + 2, words.length));
  }

  /** The output of a command that must succeed. */
  String run(String command) {
    Exit exit = start(command).finish();
    assertThat(exit.status()).as(exit.err()).isZero();
    return exit.out();
  }

  static JsonNode json(String text) throws IOException {
    return new ObjectMapper().readTree(text);
  }
}
