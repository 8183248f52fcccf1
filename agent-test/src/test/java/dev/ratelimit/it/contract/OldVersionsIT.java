package dev.ratelimit.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A version that is too old for its hooks works as it always has, and the agent says so. */
class OldVersionsIT extends Topic {
  @ParameterizedTest
  @CsvSource({
    "OkHttp, com.squareup.okhttp3:okhttp:3.2.0, OkHttp$Enqueue",
    "OkHttp, com.squareup.okhttp3:okhttp:3.8.1, OkHttp$Enqueue",
    "Apache HttpAsyncClient, org.apache.httpcomponents:httpasyncclient:4.0.2, Apache4Async"
  })
  void isReportedOnceAndLeftAlone(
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
}
