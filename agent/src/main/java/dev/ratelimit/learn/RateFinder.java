package dev.ratelimit.learn;

import static dev.ratelimit.limit.Arithmetic.SECOND;

import dev.ratelimit.limit.Hold;
import dev.ratelimit.limit.Reason;

/**
 * Finds the rate of a server that refuses calls and states no quota, by spacing them evenly.
 *
 * <p>It starts from the rate measured over the first <em>cycle</em>: a run of successes and the
 * refusals that end it. That is too low, since backoff overshoots, so it speeds up by a quarter for
 * each run of that size until the server refuses again. From then on it cruises a little below the
 * last rate that held, and speeds up once a cycle by a step that starts at 1% and grows. A server
 * that still has its limit soon says so, at the cost of one refusal, and each time the steps grow
 * longer. If the step reaches 100% unrefused, the limit is gone and so is the pacing.
 */
final class RateFinder {
  private static final double SEARCH_STEP = 0.25;
  private static final double FIRST_CRUISE_STEP = 0.01;
  private static final double STEP_GROWTH = 1.5;
  private static final double BELOW_LAST_GOOD = 0.93;
  private static final int MOST_CYCLES_A_STEP = 4;

  /** A search that has sped up 250 times over has found no limit. */
  private static final int MOST_SEARCH_STEPS = 25;

  private final long runLength;
  private final long cycleNanos;
  private double spacingNanos;
  private double lastGoodSpacingNanos;
  private double step = SEARCH_STEP;
  private int searchSteps;

  /** 0 while searching. */
  private int cyclesAStep;

  private long stepBeganAt;
  private long servedInStep;
  private long nextSendAt;

  RateFinder(long now, long runLength, long runNanos, long pauseNanos) {
    this.runLength = runLength;
    // A run that began long before the limit was reached says little of the server's window.
    this.cycleNanos = Math.min(runNanos, 4 * pauseNanos);
    this.spacingNanos = (double) runNanos / runLength;
    this.lastGoodSpacingNanos = spacingNanos;
    this.stepBeganAt = now;
  }

  /** The time between two permits. */
  long spacingNanos() {
    return (long) spacingNanos;
  }

  /** Speeds up for the time that has passed without a refusal; false once there is no limit. */
  boolean catchUp(long now) {
    long stepNanos = cycleNanos * Math.max(1, cyclesAStep);
    while (now - stepBeganAt >= stepNanos && hasLimit()) {
      speedUp(stepBeganAt + stepNanos);
    }
    return hasLimit();
  }

  void hold(long now, Hold hold) {
    hold.forAtLeast(nextSendAt - now, Reason.PACED);
  }

  void sent(long now, long cost) {
    // Timers are late. Making up for a little of that keeps a high rate reachable.
    long leeway = Math.min(spacingNanos(), SECOND / 500);
    nextSendAt = Math.max(nextSendAt, now - leeway) + cost * spacingNanos();
  }

  void served(long now, long cost) {
    servedInStep += cost;
    if (cyclesAStep == 0 && servedInStep >= runLength) {
      speedUp(now);
    }
  }

  /** Slows down after refusals, which ended a run of this many permits in this much time. */
  void recovered(long now, long served, long elapsedNanos) {
    double slower = lastGoodSpacingNanos / BELOW_LAST_GOOD;
    if (cyclesAStep > 0 && step == FIRST_CRUISE_STEP) {
      // Refused again at once: the limit is well below, and the run shows by how much.
      slower = Math.max(slower, Math.min(2 * spacingNanos, (double) elapsedNanos / served));
    }
    spacingNanos = slower;
    lastGoodSpacingNanos = slower;
    cyclesAStep = Math.min(MOST_CYCLES_A_STEP, cyclesAStep + 1);
    step = FIRST_CRUISE_STEP;
    stepBeganAt = now;
  }

  private boolean hasLimit() {
    return step < 1 && searchSteps < MOST_SEARCH_STEPS;
  }

  private void speedUp(long now) {
    lastGoodSpacingNanos = spacingNanos;
    spacingNanos /= 1 + step;
    if (cyclesAStep == 0) {
      searchSteps++;
    } else {
      step *= STEP_GROWTH;
    }
    stepBeganAt = now;
    servedInStep = 0;
  }
}
