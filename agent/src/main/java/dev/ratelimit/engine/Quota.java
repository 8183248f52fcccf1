package dev.ratelimit.engine;

import static dev.ratelimit.rule.Durations.FOREVER;

import dev.ratelimit.learn.Policies;
import dev.ratelimit.learn.Reply;
import dev.ratelimit.learn.ServerWord;
import dev.ratelimit.limit.Clock;
import dev.ratelimit.limit.Hold;
import dev.ratelimit.limit.Limits;
import dev.ratelimit.limit.Meter;
import dev.ratelimit.limit.Reason;
import dev.ratelimit.rule.Learn;
import dev.ratelimit.rule.Limit;
import dev.ratelimit.rule.Rule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One key's use of a rule or route: a meter for each written limit, and the server's word. */
final class Quota {
  private static final Meter[] NO_METERS = {};

  /** {@code maxConcurrent} has no window, so this stands for one when a slot is kept back. */
  private static final long SLOT_KEPT_NANOS = 1_000_000_000;

  final Scope scope;
  final long key;

  /** Null where the key may be a secret. */
  final @Nullable String label;

  private Scope.Terms terms;
  private Meter[] meters = NO_METERS;

  /** For each written limit, the limit that the server has put in its place; null if none has. */
  private Limit @Nullable [] followed;

  /** Null until this has been some call's home quota. */
  @Nullable ServerWord word;

  /** Null unless calls wait for this quota. */
  @Nullable Line line;

  /** With no rules: how this origin's endpoints divide among quotas, once it has stated any. */
  @Nullable Policies policies;

  /** Null unless a store has refused this quota of late. */
  @Nullable Refusal refusal;

  /** Null without a store. */
  @Nullable SharedUse sharedUse;

  /** Calls that await the store's answer. */
  int asking;

  int inFlight;
  long costInFlight;
  int calls;
  boolean listed;
  long keptUntil;

  Quota(Scope scope, long key, @Nullable String label, long now, Clock clock) {
    this.scope = scope;
    this.key = key;
    this.label = label;
    this.terms = scope.terms();
    fitMeters(now, clock);
  }

  Rule rule() {
    return terms.rule;
  }

  double share() {
    return terms.share;
  }

  Meter[] meters() {
    return meters;
  }

  /** The limits of all JVMs together: as written, or as the server has stated them. */
  Limit wholeLimit(int index) {
    return followed == null ? rule().limits().get(index) : followed[index];
  }

  boolean follows(int index) {
    return !wholeLimit(index).equals(rule().limits().get(index));
  }

  /** Takes the scope's terms if they have changed. Usage stays. */
  void refresh(long now, Clock clock) {
    Scope.Terms latest = scope.terms();
    if (terms == latest) {
      return;
    }
    if (!latest.rule.limits().equals(rule().limits()) || latest.rule.learn() != rule().learn()) {
      followed = null;
    }
    if (latest.rule.learn() == Learn.OFF && word != null) {
      word.forget();
    }
    terms = latest;
    refusal = null;
    sharedUse = null;
    fitMeters(now, clock);
  }

  /** Starts as used as another quota, which may have carried this key's calls. */
  void inherit(Quota other, long now) {
    for (int i = 0; i < meters.length; i++) {
      meters[i].succeed(other.meters[i], now, 0);
      meters[i].take(now, other.costInFlight);
      meters[i].settle(now, now, now, other.costInFlight);
    }
  }

  /**
   * Adds what the written terms put on a call.
   *
   * @param keptBack the cost of an earlier waiter, or 0
   * @param dueNanos how far that waiter is from being let go by its other quotas
   */
  void holdWritten(long now, int cost, long keptBack, long dueNanos, Hold hold) {
    if (scope.pausedByHand) {
      hold.untilEvent(FOREVER, Reason.PAUSED_BY_HAND);
    }
    for (Meter meter : meters) {
      long kept = keptBack > 0 && dueNanos <= meter.spanNanos() ? keptBack : 0;
      hold.forAtLeast(meter.waitNanos(now, cost, kept, costInFlight), Reason.LIMIT);
    }
    if (refusal != null) {
      refusal.hold(now, asking, false, hold);
    }
    int keptSlots = keptBack > 0 && dueNanos <= SLOT_KEPT_NANOS ? 1 : 0;
    if (inFlight + keptSlots >= rule().maxConcurrent()) {
      hold.untilEvent(FOREVER, Reason.MAX_CONCURRENT);
    }
  }

  /** Adds what the server's word puts on a call. */
  void holdByServer(long now, int cost, Hold hold) {
    if (word != null) {
      word.hold(now, cost, costInFlight, terms.share, hold);
    }
    if (refusal != null) {
      refusal.hold(now, asking, true, hold);
    }
  }

  void take(long now, int cost) {
    for (Meter meter : meters) {
      meter.take(now, cost);
    }
    if (word != null) {
      word.sent(now, cost);
    }
    inFlight++;
    costInFlight += cost;
    calls = Math.max(calls, calls + 1);
    scope.busiest.offer(this);
  }

  /** Ends a call that the server has counted by {@code countedBy}. */
  void settle(long now, long sentAt, long countedBy, int cost) {
    for (Meter meter : meters) {
      meter.settle(now, sentAt, countedBy, cost);
    }
    inFlight--;
    costInFlight -= cost;
  }

  /** Ends a call that never left. */
  void refund(long now, long sentAt, int cost) {
    for (Meter meter : meters) {
      meter.refund(now, sentAt, cost);
    }
    inFlight--;
    costInFlight -= cost;
  }

  /** Puts the limits that a response states in place of the written ones, as the rule allows. */
  void follow(ServerWord heard, Reply reply, long now, Clock clock) {
    List<Limit> written = rule().limits();
    for (int i = 0; i < written.size(); i++) {
      long requests = Math.min(Limit.MAX_REQUESTS, heard.statedFor(written.get(i), reply, rule()));
      if (requests > 0 && requests != wholeLimit(i).requests()) {
        followed = followed == null ? written.toArray(new Limit[0]) : followed;
        followed[i] = Limits.withRequests(written.get(i), requests);
        fitMeters(now, clock);
      }
    }
  }

  /** For how long what has happened so far can still hold a call. */
  long mattersForNanos(long now) {
    long nanos = word == null ? 0 : word.mattersForNanos(now);
    for (Meter meter : meters) {
      nanos = Math.max(nanos, meter.memoryNanos(now));
    }
    return nanos;
  }

  /** Leaves its scope if its time has run out, and tells whether it has. */
  boolean expire(long now) {
    boolean over = keptUntil != 0 && keptUntil <= now;
    if (over) {
      keptUntil = 0;
      scope.keys--;
      scope.busiest.remove(this);
    }
    return over;
  }

  private void fitMeters(long now, Clock clock) {
    Meter[] fitted = terms.limits.length == 0 ? NO_METERS : new Meter[terms.limits.length];
    for (int i = 0; i < fitted.length; i++) {
      Limit limit = followed == null ? terms.limits[i] : Limits.share(followed[i], terms.share);
      fitted[i] = Meter.after(meters, limit, now, costInFlight, clock);
    }
    meters = fitted;
  }
}
