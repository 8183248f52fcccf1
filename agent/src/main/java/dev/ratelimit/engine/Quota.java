package dev.ratelimit.engine;

import static dev.ratelimit.rule.Durations.FOREVER;

import dev.ratelimit.learn.Reply;
import dev.ratelimit.learn.ServerWord;
import dev.ratelimit.limit.Clock;
import dev.ratelimit.limit.Hold;
import dev.ratelimit.limit.Meter;
import dev.ratelimit.limit.Reason;
import dev.ratelimit.rule.Learn;
import dev.ratelimit.rule.Limit;
import dev.ratelimit.rule.Request;
import dev.ratelimit.rule.Rule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One key's use of a rule or route: a meter for each written limit, and the server's word. */
final class Quota extends QuotaKey {
  private static final Meter[] NO_METERS = {};

  /** {@code maxConcurrent} has no window, so this stands for one when a slot is kept back. */
  private static final long SLOT_KEPT_NANOS = 1_000_000_000;

  private Terms terms;
  private Meter[] meters = NO_METERS;

  /** Null until it sends a probe or a response has something to teach it. */
  @Nullable ServerWord word;

  /** Null unless calls wait for this quota. */
  @Nullable Line line;

  /** Null until a store has been asked. */
  @Nullable StoreWord storeWord;

  int inFlight;
  long costInFlight;
  int calls;
  long keptUntil;

  Quota(Scope scope, long key, long now, Clock clock) {
    super(key);
    this.terms = scope.terms();
    fitMeters(now, clock);
  }

  Terms terms() {
    return terms;
  }

  Scope scope() {
    return terms.scope;
  }

  Rule rule() {
    return terms.rule;
  }

  Meter[] meters() {
    return meters;
  }

  ServerWord openWord() {
    word = word == null ? new ServerWord(null) : word;
    return word;
  }

  StoreWord openStoreWord() {
    storeWord = storeWord == null ? new StoreWord() : storeWord;
    return storeWord;
  }

  /** Whether it serves a whole rule, or the keys for which there is no more room. */
  boolean isCommon() {
    return equals(scope().common);
  }

  /** The key in words fit to show, from any request that has it. */
  String label(Request request) {
    if (isCommon()) {
      return rule().key().isEmpty() ? "" : "(further keys)";
    }
    String words = rule().key().label(request);
    // Half of the hash tells keys apart, and cannot give back a credential.
    return words != null
        ? words
        : Long.toHexString(scope().salted(key) >>> 32 | 1L << 32).substring(1);
  }

  /** Takes the scope's terms if they have changed. Usage stays. */
  void refresh(long now, Clock clock) {
    if (terms.areCurrent()) {
      return;
    }
    terms = terms.renewed();
    if (rule().learn() == Learn.OFF && word != null) {
      word.forget();
    }
    if (storeWord != null) {
      storeWord.forget();
    }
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
    if (scope().pausedByHand) {
      hold.untilEvent(FOREVER, Reason.PAUSED_BY_HAND);
    }
    for (Meter meter : meters) {
      long kept = keptBack > 0 && dueNanos <= meter.spanNanos() ? keptBack : 0;
      hold.forAtLeast(meter.waitNanos(now, cost, kept, costInFlight), Reason.LIMIT);
    }
    if (storeWord != null) {
      storeWord.hold(now, line != null, false, hold);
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
    if (storeWord != null) {
      storeWord.hold(now, line != null, true, hold);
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
      if (requests > 0 && requests != terms.wholeLimit(i).requests()) {
        terms = terms.following(i, requests);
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
      scope().keys--;
      scope().busiest.remove(this);
    }
    return over;
  }

  private void fitMeters(long now, Clock clock) {
    Meter[] fitted = terms.limits.length == 0 ? NO_METERS : new Meter[terms.limits.length];
    for (int i = 0; i < fitted.length; i++) {
      fitted[i] = Meter.after(meters, terms.limits[i], now, costInFlight, clock);
    }
    meters = fitted;
  }
}
