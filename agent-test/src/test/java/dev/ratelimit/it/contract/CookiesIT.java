package dev.ratelimit.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of a cookie that a discarded response sets. */
class CookiesIT extends Topic {
  @ParameterizedTest
  @CsvSource({
    "Commons, commons-httpclient:commons-httpclient:3.1, true",
    "Apache5, org.apache.httpcomponents.client5:httpclient5:5.2.3, true",
    "Apache5Async, org.apache.httpcomponents.client5:httpclient5:5.2.3, true",
    "Apache5, org.apache.httpcomponents.client5:httpclient5:5.1.4, false",
    "Apache5Async, org.apache.httpcomponents.client5:httpclient5:5.1.4, false",
    "Apache4Default, org.apache.httpcomponents:httpclient:4.5.14, false",
    "Apache4Builder, org.apache.httpcomponents:httpclient:4.5.14, false",
    "Apache4Async, org.apache.httpcomponents:httpasyncclient:4.1.5, false",
    "OkHttp$Cookies, com.squareup.okhttp3:okhttp:4.12.0, false"
  })
  void isKeptWhereTheClientHandlesCookiesForEachSend(
      String driver, String coordinates, boolean kept, @TempDir Path scratch) throws Exception {
    Run run = new Run(driver, "", 17, List.of(coordinates), List.of());
    try (server;
        Application running = new Application(run, scratch)) {
      join(running, Client.blocking(driver));
      server.answers(
          Server.status(429).addHeader("Set-Cookie", "discarded=1"),
          Server.status(200).addHeader("Set-Cookie", "delivered=1"));

      assertAnswered(call(get("retried", "first")), 200);
      assertAnswered(call(get("retried", "second")), 200);

      assertThat(cookies(1).contains("discarded=1")).isEqualTo(kept);
      assertThat(cookies(2)).contains("delivered=1");
      assertThat(cookies(2).contains("discarded=1")).isEqualTo(kept);
    }
  }

  private String cookies(int arrival) {
    return String.join("; ", server.arrivals.get(arrival).request().getHeaders().values("Cookie"));
  }
}
