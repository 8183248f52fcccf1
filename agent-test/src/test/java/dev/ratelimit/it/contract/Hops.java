package dev.ratelimit.it.contract;

import static dev.ratelimit.it.contract.Feature.CHALLENGES;
import static dev.ratelimit.it.contract.Feature.REDIRECTS;
import static dev.ratelimit.it.contract.Feature.REDIRECT_AFTER_POST;
import static dev.ratelimit.it.contract.Server.status;
import static org.assertj.core.api.Assertions.assertThat;

import app.contract.Order;
import dev.ratelimit.it.contract.Application.Pending;
import java.io.IOException;
import mockwebserver3.MockResponse;

/** The requests that a client adds by itself: redirects and authentication rounds. */
final class Hops extends Topic {
  @Case(needs = REDIRECTS)
  void eachHopTakesAPermit() throws IOException {
    server.answers(redirect(302, "counted", "b"), redirect(302, "counted", "c"));

    assertAnswered(call(get("counted", "a")), 200);
    assertThat(permitsUsed()).isEqualTo(3);
  }

  @Case(needs = REDIRECTS)
  void onlyTheThrottledHopIsSentAgain() throws IOException {
    server.answers(redirect(302, "retried", "b"), status(429));

    assertAnswered(call(get("retried", "a")), 200);
    assertThat(server.lines()).containsExactly("GET a", "GET b", "GET b");
  }

  @Case(needs = REDIRECT_AFTER_POST)
  void postIsSentOnceWhenItsRedirectIsThrottled() throws IOException {
    server.answers(redirect(303, "retried", "receipt"), status(429));

    assertAnswered(call(post("retried", "order", 100)), 200);
    assertThat(server.lines()).containsExactly("POST order", "GET receipt", "GET receipt");
  }

  @Case(needs = REDIRECTS)
  void hopFromAnUnmatchedCallWaitsWithoutItsConnection() throws Exception {
    settings.connections = 1;
    server.answers(status(200), redirect(302, "hourly", "second"));
    assertAnswered(call(get("hourly", "first")), 200);

    Pending waiting = application.start(get("free", "away"));
    server.awaitRequests(2);
    for (int i = 0; i < 3; i++) {
      assertAnswered(call(get("paced", "other")), 200);
    }

    assertThat(server.lines()).doesNotContain("GET second");
    assertThat(waiting.hasEnded()).isFalse();
  }

  @Case(needs = CHALLENGES)
  void eachAuthenticationRoundTakesAPermitAndCanBeRetried() throws IOException {
    settings.answersChallenges = true;
    server.answers(challenge(), status(429));

    assertAnswered(call(get("counted", "item")), 200);
    assertThat(server.arrivals)
        .extracting(arrival -> arrival.request().getHeaders().values("Authorization").size())
        .containsExactly(0, 1, 1);
    assertThat(permitsUsed()).isEqualTo(3);
  }

  @Case(needs = CHALLENGES)
  void answerToAChallengeCountsUnderItsCredential() throws IOException {
    settings.answersChallenges = true;
    server.answers(challenge());
    assertAnswered(call(get("signed-in", "item")), 200);

    Order same = get("signed-in", "late");
    same.headers.put(
        "Authorization", server.arrivals.get(1).request().getHeaders().get("Authorization"));

    assertRefused(call(same), "signed-in");
  }

  private static MockResponse.Builder challenge() {
    return status(401).addHeader("WWW-Authenticate", "Basic realm=\"api\"");
  }

  private MockResponse.Builder redirect(int status, String rule, String resource)
      throws IOException {
    return status(status).addHeader("Location", get(rule, resource).url);
  }
}
