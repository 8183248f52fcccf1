package dev.ratelimit.learn;

import dev.ratelimit.headers.Reading;
import dev.ratelimit.rule.Rule;

/** A response, with what the engine knows of the call that it answers. */
public final class Reply {
  private static final int UNAUTHORIZED = 401;

  final Reading reading;
  final boolean throttled;
  final long sentAt;
  final long arrivedAt;
  final int cost;

  public Reply(Reading reading, boolean throttled, long sentAt, long arrivedAt, int cost) {
    this.reading = reading;
    this.throttled = throttled;
    this.sentAt = sentAt;
    this.arrivedAt = arrivedAt;
    this.cost = cost;
  }

  /** A 401 describes the quota of nobody's credential, and a cached response an earlier time. */
  public boolean isTrusted() {
    return reading.status() != UNAUTHORIZED && !reading.cached();
  }

  /** Whether the server has served the call and said nothing of a quota. */
  public boolean isSilentSuccess() {
    return isSuccess() && isTrusted() && reading.windows().isEmpty();
  }

  /** Whether a quota of this rule has anything to remember of it. */
  public boolean teaches(Rule rule) {
    // With no written limit, a run of successes is what a bare refusal is later measured by.
    return throttled || !reading.windows().isEmpty() || rule.limits().isEmpty();
  }

  boolean isSuccess() {
    return !throttled && reading.status() < 400;
  }
}
