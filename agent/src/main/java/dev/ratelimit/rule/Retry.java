package dev.ratelimit.rule;

import static dev.ratelimit.rule.Durations.SECOND;

/** How often, and after what waits, a throttled call is sent again. */
public final class Retry {
  /** 10 sends, a backoff from 1s to 1m, and pauses of 1h in all. */
  public static final Retry DEFAULT = new Retry(10, SECOND, 60 * SECOND, 3600 * SECOND);

  private final int attempts;
  private final long backoffNanos;
  private final long maxBackoffNanos;
  private final long maxPauseNanos;
  private final int[] statuses;

  public Retry(
      int attempts, long backoffNanos, long maxBackoffNanos, long maxPauseNanos, int... statuses) {
    this.attempts = attempts;
    this.backoffNanos = backoffNanos;
    this.maxBackoffNanos = maxBackoffNanos;
    this.maxPauseNanos = maxPauseNanos;
    this.statuses = statuses.clone();
  }

  /** Sends in all, the first one included. */
  public int attempts() {
    return attempts;
  }

  public long backoffNanos() {
    return backoffNanos;
  }

  public long maxBackoffNanos() {
    return maxBackoffNanos;
  }

  public long maxPauseNanos() {
    return maxPauseNanos;
  }

  /** The further statuses to treat as throttling. */
  public int[] statuses() {
    return statuses.clone();
  }

  /** Whether the rule names this status as throttling. */
  public boolean lists(int status) {
    for (int listed : statuses) {
      if (listed == status) {
        return true;
      }
    }
    return false;
  }
}
