package dev.ratelimit.limit;

import dev.ratelimit.rule.Limit;

/** How one limit stood at some moment, for showing. */
public final class Standing {
  private final Limit limit;
  private final long remaining;
  private final long resetNanos;

  public Standing(Meter meter, long now, long costInFlight) {
    this.limit = meter.limit();
    this.remaining = meter.remaining(now, costInFlight);
    this.resetNanos = meter.resetNanos(now);
  }

  public Limit limit() {
    return limit;
  }

  public long remaining() {
    return remaining;
  }

  /** The time from that moment until every spent permit is back. */
  public long resetNanos() {
    return resetNanos;
  }
}
