package dev.ratelimit.engine;

import static dev.ratelimit.rule.Durations.FOREVER;

import dev.ratelimit.limit.Hold;
import dev.ratelimit.limit.Reason;

/**
 * A store's last refusal on one quota. When it has run out one call asks again, and each grant lets
 * two more ask, so that a long line of waiters does not ask all at once for each permit.
 */
final class Refusal {
  /** With so many grants in a row, the quota is no longer scarce. */
  private static final int AMPLE = 1_024;

  private final Quota quota;
  private final long certainUntil;
  private final long askAgainAt;
  private final boolean byServer;
  private int mayAsk = 1;

  Refusal(Quota quota, long certainUntil, long askAgainAt, boolean byServer) {
    this.quota = quota;
    this.certainUntil = certainUntil;
    this.askAgainAt = askAgainAt;
    this.byServer = byServer;
  }

  void hold(long now, int asking, boolean ofServer, Hold hold) {
    if (ofServer != byServer) {
      return;
    }
    Reason reason = byServer ? Reason.PAUSED_BY_SERVER : Reason.SHARED_LIMIT;
    if (now < askAgainAt) {
      hold.forAtLeast(certainUntil - now, reason);
      hold.recheckWithin(askAgainAt - now, reason);
    } else if (asking >= mayAsk && quota.line != null) {
      hold.untilEvent(FOREVER, reason);
    }
  }

  long pausedNanos(long now) {
    return byServer ? Math.max(0, certainUntil - now) : 0;
  }

  /** Notes a grant, and tells whether the refusal can be forgotten. */
  boolean granted(long now) {
    return ++mayAsk >= AMPLE || (quota.line == null && now >= askAgainAt);
  }
}
