package dev.ratelimit.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import app.Echo;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class HarnessIT {
  @ParameterizedTest
  @FieldSource("dev.ratelimit.harness.Jdk#VERSIONS")
  void talksToAProgramOnTheJdkAskedFor(int version) {
    try (Fork echo = Jvm.on(Jdk.of(version)).start(Echo.class, "one", "two")) {
      assertThat(echo.readLine()).isIn("" + version, "1." + version);
      assertThat(echo.ask("hello")).isEqualTo("hello");
      assertThat(echo.finish().status()).isEqualTo(2);
    }
  }

  @Test
  void programSeesItsLibrariesAndWhatTheyNeedAtRunTime() {
    Exit exit =
        Jvm.on(Jdk.current()).libraries("org.apache.httpcomponents:httpclient:4.3").run(Echo.class);

    assertThat(exit.err())
        .contains("httpclient-4.3.jar", "httpcore-4.3.jar")
        .doesNotContain("junit", "test-classes");
  }

  @Test
  void silentProgramIsReportedWithItsOutputAndKilled() {
    Fork echo = Jvm.on(Jdk.current()).start(Echo.class);
    try (echo) {
      echo.readLine();
      echo.ask("last words");
      assertThatThrownBy(echo.patience(Duration.ofMillis(50))::readLine)
          .hasMessageContaining("last words");
    }
    assertThat(echo.isAlive()).isFalse();
  }
}
