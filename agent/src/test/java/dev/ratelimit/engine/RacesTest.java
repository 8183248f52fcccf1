package dev.ratelimit.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RacesTest {
  /** Lincheck gets a JVM of its own: on top of the fuzzer's instrumentation it is far slower. */
  @Test
  void noInterleavingLosesOrGainsPermit(@TempDir Path directory)
      throws IOException, InterruptedException {
    Path output = directory.resolve("output");
    Process checker =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Races.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(checker.waitFor(10, TimeUnit.MINUTES)).as("the checker has ended").isTrue();
      assertThat(checker.exitValue()).as(Files.readString(output)).isZero();
    } finally {
      checker.destroyForcibly();
    }
  }
}
