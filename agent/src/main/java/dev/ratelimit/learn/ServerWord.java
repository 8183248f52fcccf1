package dev.ratelimit.learn;

import static dev.ratelimit.rule.Durations.SECOND;

import dev.ratelimit.headers.Stated;
import dev.ratelimit.limit.Hold;
import dev.ratelimit.limit.Reason;
import dev.ratelimit.rule.Learn;
import dev.ratelimit.rule.Limit;
import dev.ratelimit.rule.Rule;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** All that a server has told one quota: counts, pauses and refusals. Not thread-safe. */
public final class ServerWord {
  private static final Allowance[] NONE = {};

  /** No provider states more, and a broken server is not to fill the heap. */
  private static final int MOST_ALLOWANCES = 8;

  /** A run of successes that is older is halved, so that it shows the recent rate. */
  private static final long LONGEST_RUN_NANOS = 120 * SECOND;

  /** A later reset may be nonsense, and if it is true, one call a day learns it again. */
  private static final long LONGEST_KEPT_NANOS = 86_400 * SECOND;

  private Allowance[] allowances = NONE;
  private @Nullable Probe probe;
  private @Nullable Pause pause;
  private @Nullable Pacing pacing;
  private @Nullable Policies policies;
  private long runBeganAt;
  private int runLength;

  /** Starts with a probe, or with null lets all calls go. */
  public ServerWord(@Nullable Probe probe) {
    this.probe = probe;
  }

  /** Adds what the server's word puts on a call of this cost. */
  public void hold(long now, long cost, long costInFlight, double share, Hold hold) {
    hold.forAtLeast(pausedNanos(now), Reason.PAUSED_BY_SERVER);
    for (Allowance allowance : allowances) {
      allowance.hold(now, cost, costInFlight, share, hold);
    }
    if (pacing != null) {
      pacing.hold(now, hold);
    }
    if (probe != null) {
      probe.hold(now, hold);
    }
  }

  public void sent(long now, long cost) {
    if (probe != null && pausedNanos(now) == 0) {
      probe.sent(now);
    }
    for (Allowance allowance : allowances) {
      allowance.sent(now);
    }
    if (pacing != null) {
      pacing.sent(now, cost);
    }
  }

  /** Notes a call that sent nothing, and so has not shown whether a pause is over. */
  public void refunded(long sentAt) {
    if (pause == null) {
      endProbe(sentAt);
    } else {
      retract();
    }
  }

  /** The cost of the calls that were last refused together, and are to go again. */
  public int resendCost() {
    return pause == null ? 0 : pause.resendCost;
  }

  public void noteResend(int cost) {
    if (pause != null) {
      pause.resendCost = (int) Math.min(Integer.MAX_VALUE, (long) pause.resendCost + cost);
    }
  }

  /** Takes back a send that was never tried, so that the next call is the probe. */
  public void retract() {
    if (probe != null) {
      probe.retract();
    }
  }

  /**
   * Notes the end of a call whose response, if any, was about another quota.
   *
   * @param cost what the server may have counted against this one
   */
  public void ended(long now, long sentAt, long cost) {
    endProbe(sentAt);
    for (Allowance allowance : allowances) {
      allowance.spendUnreported(now, cost);
    }
  }

  /** Takes in a response, and returns the pause that it asks for, before jitter and caps. */
  public long hear(Reply reply, Rule rule, Random random) {
    boolean learns = rule.learn() != Learn.OFF;
    if (learns && reply.isTrusted()) {
      endProbe(reply.sentAt);
      hearCounts(reply, rule.limits());
    } else {
      ended(reply.arrivedAt, reply.sentAt, reply.cost);
    }
    if (!reply.throttled) {
      served(reply);
      return 0;
    }
    if (learns && reply.reading.windows().isEmpty()) {
      pacing = pacing == null ? new Pacing() : pacing;
      boolean bare = reply.reading.retryAfterNanos() <= 0 && rule.limits().isEmpty();
      pacing.refused(reply.arrivedAt, bare);
    }
    pause = pause == null ? new Pause() : pause;
    probe = Probe.afterPause();
    return pause.refused(reply, rule.retry(), random);
  }

  /** The number of requests that the response puts in place of a written limit's, or -1. */
  public long statedFor(Limit written, Reply reply, Rule rule) {
    long requests = -1;
    for (Stated stated : reply.reading.windows()) {
      Allowance allowance = allowanceFor(stated);
      boolean proven = stated.windowNanos() == written.perNanos();
      boolean fits = proven;
      if (stated.windowNanos() < 0 && stated.resetNanos() >= 0 && rule.limits().size() == 1) {
        fits =
            allowance == null
                ? stated.resetNanos() <= written.perNanos()
                : allowance.lengthNanos() == written.perNanos();
        proven = fits && allowance != null && allowance.lengthIsProven();
        // A reset that the window does not cover takes back what an earlier one seemed to show.
        requests = fits ? requests : written.requests();
      }
      if (stated.limit() > 0 && fits && rule.learn() == Learn.FOLLOW) {
        return stated.limit();
      }
      if (stated.limit() > 0 && proven) {
        return Math.min(stated.limit(), written.requests());
      }
    }
    return requests;
  }

  public long pausedNanos(long now) {
    return pause == null ? 0 : pause.leftNanos(now);
  }

  /** The time between two permits if calls are paced, else -1. */
  public long spacingNanos(long now) {
    return pacing == null ? -1 : pacing.spacingNanos(now);
  }

  public List<Allowance> allowances() {
    return Arrays.asList(allowances);
  }

  /** With no rules: how this origin's endpoints divide among quotas, once it has stated any. */
  public @Nullable Policies policies() {
    return policies;
  }

  public Policies openPolicies() {
    policies = policies == null ? new Policies() : policies;
    return policies;
  }

  /** Whether the server has stated a count, or refused a call. */
  public boolean hasTaught() {
    return allowances.length > 0 || pacing != null || pause != null;
  }

  /** For how long this can still hold a call. */
  public long mattersForNanos(long now) {
    long nanos = Math.max(pausedNanos(now), spacingNanos(now));
    for (Allowance allowance : allowances) {
      nanos = Math.max(nanos, Math.min(LONGEST_KEPT_NANOS, allowance.resetNanos(now)));
    }
    return nanos;
  }

  /** Drops all but a pause, for a rule that no longer learns. */
  public void forget() {
    allowances = NONE;
    pacing = null;
  }

  private void endProbe(long sentAt) {
    if (probe != null && probe.isEndedBy(sentAt)) {
      probe = null;
    }
  }

  private void hearCounts(Reply reply, List<Limit> written) {
    List<Stated> windows = reply.reading.windows();
    for (Allowance allowance : allowances) {
      if (isStated(allowance, windows)) {
        continue;
      }
      if (reply.isSuccess() && allowance.isSpent(reply.arrivedAt)) {
        allowances = without(allowance);
      } else {
        allowance.spendUnreported(reply.arrivedAt, reply.cost);
      }
    }
    for (int i = 0; i < windows.size(); i++) {
      Stated stated = windows.get(i);
      Allowance allowance = allowanceFor(stated);
      if (allowance == null && stated.remaining() >= 0 && allowances.length < MOST_ALLOWANCES) {
        allowance = new Allowance(stated.windowNanos());
        allowances = Arrays.copyOf(allowances, allowances.length + 1);
        allowances[allowances.length - 1] = allowance;
      }
      if (allowance != null) {
        allowance.hear(stated, reply, written.size() == 1 ? written.get(0).perNanos() : -1);
      }
    }
  }

  private void served(Reply reply) {
    long now = reply.arrivedAt;
    if (pause != null && pause.precedes(reply) && pause.leftNanos(now) == 0) {
      if (pacing != null) {
        long beganAt = runLength == 0 ? reply.sentAt : runBeganAt;
        pacing.recovered(now, pause.idleNanos(reply), runLength, beganAt);
      }
      pause = null;
      runLength = 0;
    }
    if (runLength == 0) {
      runBeganAt = reply.sentAt;
    } else if (pause == null && now - runBeganAt > LONGEST_RUN_NANOS) {
      runLength = (int) ((double) runLength * LONGEST_RUN_NANOS / 2 / (now - runBeganAt));
      runBeganAt = now - LONGEST_RUN_NANOS / 2;
    }
    runLength = (int) Math.min(Integer.MAX_VALUE, (long) runLength + reply.cost);
    if (pacing != null) {
      pacing.served(now, reply.cost);
    }
  }

  private @Nullable Allowance allowanceFor(Stated stated) {
    for (Allowance allowance : allowances) {
      if (allowance.describes(stated)) {
        return allowance;
      }
    }
    return null;
  }

  private static boolean isStated(Allowance allowance, List<Stated> windows) {
    for (int i = 0; i < windows.size(); i++) {
      if (allowance.describes(windows.get(i))) {
        return true;
      }
    }
    return false;
  }

  private Allowance[] without(Allowance dropped) {
    return Arrays.stream(allowances).filter(each -> each != dropped).toArray(Allowance[]::new);
  }
}
