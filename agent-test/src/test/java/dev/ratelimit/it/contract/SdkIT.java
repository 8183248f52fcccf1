package dev.ratelimit.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import app.sdk.GitHubUsers;
import app.sdk.StripeCustomers;
import dev.ratelimit.harness.Exit;
import dev.ratelimit.harness.Jdk;
import dev.ratelimit.harness.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Vendors' SDKs, pointed at loopback, stay inside a quota and never see a 429. */
class SdkIT {
  @AutoClose final Server server = new Server();
  @TempDir Path scratch;

  @Test
  void gitHubApi() throws IOException {
    makeFourCalls(GitHubUsers.class, "org.kohsuke:github-api:1.330", "login");

    assertThat(server.lines())
        .containsExactly("GET user0", "GET user1", "GET user1", "GET user2", "GET user3");
  }

  @Test
  void stripeJava() throws IOException {
    makeFourCalls(StripeCustomers.class, "com.stripe:stripe-java:33.3.0", "id");

    assertThat(server.arrivals)
        .extracting(arrival -> arrival.request().getBody().utf8())
        .containsExactly("name=user0", "name=user1", "name=user1", "name=user2", "name=user3");
  }

  private void makeFourCalls(Class<?> program, String sdk, String field) throws IOException {
    for (int i = 0; i < 4; i++) {
      if (i == 1) {
        server.answers(Server.status(429));
      }
      server.answers(Server.status(200).body("{\"%s\": \"user%d\"}".formatted(field, i)));
    }
    Path rules =
        Files.writeString(
            scratch.resolve("rules.json"),
            """
            {"rules": [{"match": {"host": "127.0.0.1"}, "limits": [{"requests": 1, "per": "300ms"}],
                        "retry": {"backoff": "50ms"}}]}
            """);

    Exit exit =
        Jvm.on(Jdk.current())
            .frugal()
            .agent(rules)
            .libraries(sdk)
            .run(program, server.origin("127.0.0.1"));

    Suite.assertSilent(sdk, exit);
    assertThat(exit.out().lines()).containsExactly("user0", "user1", "user2", "user3");
    for (int i = 1; i < server.arrivals.size(); i++) {
      assertThat(server.arrivals.get(i).after(server.arrivals.get(i - 1)))
          .isGreaterThanOrEqualTo(Duration.ofMillis(300));
    }
  }
}
