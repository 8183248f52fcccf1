package dev.ratelimit.learn;

import static dev.ratelimit.rule.Durations.SECOND;

import dev.ratelimit.headers.Stated;
import dev.ratelimit.limit.Arithmetic;
import dev.ratelimit.rule.Retry;
import java.util.Random;

/** The pause that a run of throttling responses puts on a quota. */
final class Pause {
  private long lastRefusalAt = -1;
  private long endsAt;

  /** Calls that were refused together count once. */
  private int refusals;

  /** The cost of the calls that were last refused together, and are to go again. */
  int resendCost;

  long leftNanos(long now) {
    return Math.max(0, endsAt - now);
  }

  /** For how long the pause had been over when this call was sent. */
  long idleNanos(Reply reply) {
    return Math.max(0, reply.sentAt - endsAt);
  }

  /** Whether this call was sent in the knowledge of the last refusal. */
  boolean precedes(Reply reply) {
    return reply.sentAt > lastRefusalAt;
  }

  /** Extends the pause, and returns the wait that the server asks for, without jitter or cap. */
  long refused(Reply reply, Retry retry, Random random) {
    if (precedes(reply)) {
      refusals++;
      resendCost = 0;
      lastRefusalAt = reply.arrivedAt;
    }
    long waitNanos = askedFor(reply);
    long jitterNanos = Math.min(SECOND, waitNanos / 50);
    if (waitNanos <= 0) {
      long doubled = Arithmetic.times(retry.backoffNanos(), 1L << Math.min(refusals - 1, 60));
      waitNanos = Math.min(retry.maxBackoffNanos(), doubled);
      jitterNanos = waitNanos / 10;
    }
    long jittered = waitNanos + (long) (jitterNanos * random.nextDouble());
    endsAt = Math.max(endsAt, reply.arrivedAt + Math.min(jittered, retry.maxPauseNanos()));
    return waitNanos;
  }

  /** A reset counts only with nothing remaining: else another limiter has refused the call. */
  private static long askedFor(Reply reply) {
    long waitNanos = reply.reading.retryAfterNanos();
    for (Stated window : reply.reading.windows()) {
      if (window.remaining() == 0 && !window.resetMeansFull()) {
        waitNanos = Math.max(waitNanos, window.resetNanos());
      }
    }
    boolean resetAlone = waitNanos <= 0 && reply.reading.windows().isEmpty();
    return resetAlone ? reply.reading.resetNanos() : waitNanos;
  }
}
