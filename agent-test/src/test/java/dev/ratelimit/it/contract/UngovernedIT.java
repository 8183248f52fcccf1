package dev.ratelimit.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import app.ungoverned.Bypasses;
import app.ungoverned.Loads;
import dev.ratelimit.harness.Exit;
import dev.ratelimit.harness.Jdk;
import dev.ratelimit.harness.Jvm;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the agent cannot govern works as it always has, and the agent says so. */
class UngovernedIT extends Topic {
  @ParameterizedTest
  @CsvSource({
    "OkHttp, com.squareup.okhttp3:okhttp:3.2.0, OkHttp$Enqueue",
    "OkHttp, com.squareup.okhttp3:okhttp:3.8.1, OkHttp$Enqueue",
    "Apache HttpAsyncClient, org.apache.httpcomponents:httpasyncclient:4.0.2, Apache4Async"
  })
  void oldVersionIsReportedOnceAndLeftAlone(
      String library, String coordinates, String driver, @TempDir Path scratch) throws Exception {
    Run run = new Run(library, "", 8, List.of(coordinates), List.of());
    try (server;
        Application running = new Application(run, scratch)) {
      join(running, Client.async(driver));

      assertAnswered(call(get("hourly", "first")), 200);
      assertAnswered(call(get("hourly", "second")), 200);

      assertThat(running.finish().err().lines())
          .singleElement()
          .asString()
          .startsWith("ratelimit: ")
          .contains(library, "not supported");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Jetty, org.eclipse.jetty:jetty-client:9.4.57.v20241219, org.eclipse.jetty.client.HttpClient",
    "OkHttp 2, com.squareup.okhttp:okhttp:2.7.5, com.squareup.okhttp.Call"
  })
  void otherClientIsReported(String name, String coordinates, String type) {
    Exit exit =
        Jvm.on(Jdk.current()).frugal().agent().libraries(coordinates).run(Loads.class, type);

    assertThat(exit.status()).isZero();
    assertThat(exit.err().lines()).singleElement().asString().contains(name, "not governed");
  }

  @Test
  void waysPastTheHooksAreEachReportedOnce(@TempDir Path scratch) throws Exception {
    Run run =
        new Run(
            "Apache",
            "",
            Runtime.version().feature(),
            List.of(
                "org.apache.httpcomponents:httpasyncclient:4.1.5",
                "org.apache.httpcomponents.client5:httpclient5:5.7"),
            List.of());
    try (server) {
      Exit exit =
          Application.jvm(run, scratch)
              .classPath(Application.libraries(run))
              .run(Bypasses.class, server.origin("127.0.0.1"));

      assertThat(exit.status()).as(exit.err()).isZero();
      assertThat(exit.err().lines())
          .satisfiesExactly(
              line -> assertThat(line).contains("pipelined", "not governed"),
              line -> assertThat(line).contains("leased", "not governed"));
    }
  }
}
