package dev.ratelimit.store.record;

import static dev.ratelimit.rule.Durations.SECOND;

import dev.ratelimit.limit.Standing;
import dev.ratelimit.rule.Limit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All JVMs' use of one quota, as it stands at one moment. It is read, changed and written back.
 *
 * <p>A JVM <em>holds</em> a permit from before the send, under a lease that it renews, and reports
 * it spent once it has the response. If the JVM falls silent, what it held is spent at the end of
 * the lease. A JVM that is refused joins a queue with a turn of some permits, which those behind it
 * leave for it; when it has taken them it goes to the back.
 *
 * <p>Times are stored as distances from the moment of writing. A record that seems to come from the
 * future, because the store's clock has stepped back, is read as if it had just been written.
 */
public final class QuotaRecord {
  /** How long held permits stay held without word from their JVM. */
  public static final long LEASE_NANOS = 8 * SECOND;

  /** How late a JVM may be for its turn. */
  private static final long GRACE_NANOS = SECOND / 2;

  private final Moment now;
  private final List<Gauge> gauges = new ArrayList<>(2);
  private final Roster inFlight = new Roster();
  private final Roster queue = new Roster();
  private final Receipts receipts = new Receipts();
  private final SharedWord word = new SharedWord();

  /** Changes when a record is lost and begun anew, which tells each JVM to report again. */
  private long lineage;

  private boolean damaged;

  private QuotaRecord(Moment now, long lineage) {
    this.now = now;
    this.lineage = lineage;
  }

  /**
   * Reads a record. One that is damaged has all its limits used up.
   *
   * @param stored null if there is none
   * @param newLineage a random number, for a record that is begun anew
   * @throws IOException if it has another version
   */
  public static QuotaRecord read(byte @Nullable [] stored, Moment now, long newLineage)
      throws IOException {
    QuotaRecord record = new QuotaRecord(now, newLineage);
    if (stored != null && Format.isIntact(stored)) {
      record.restore(new Format.Reader(stored));
    } else {
      record.damaged = stored != null;
    }
    return record;
  }

  public boolean wasDamaged() {
    return damaged;
  }

  public long lineage() {
    return lineage;
  }

  /**
   * Takes in a JVM's report.
   *
   * @param again whether the JVM has reported to an earlier lineage, and so to no avail
   */
  public Seat hear(Report report, boolean again) {
    List<Gauge> own = new ArrayList<>(report.held.length);
    List<Gauge> earlier = new ArrayList<>(gauges);
    for (Limit written : report.rule.limits()) {
      own.add(gaugeFor(written, own, earlier));
    }
    Seat seat = new Seat(report, own);
    for (int i = 0; i < own.size(); i++) {
      Limit written = report.rule.limits().get(i);
      Limit followed = report.followed.get(i);
      if (report.lesson != null && report.hasFollowed) {
        own.get(i).learn(followed.requests(), now);
      }
      own.get(i).enforce(written, followed, report.rule.learn(), now);
    }
    long missingSince = receipts.note(report);
    for (Gauge gauge : gauges) {
      seat.charge(gauge, again ? Receipts.ALL : missingSince);
    }
    inFlight.set(report.jvm, report.costInFlight, leaseEnd());
    word.hear(report, inFlight.total() > report.costInFlight, now);
    return seat;
  }

  /** The stamp is a random number. */
  public byte[] write(long stamp) {
    Format.Writer out = new Format.Writer();
    long time = now.nanos();
    long expiresAt = Math.max(leaseEnd(), word.neededUntil());
    out.accept(lineage);
    out.accept(time);
    out.accept(gauges.size());
    for (Gauge gauge : gauges) {
      gauge.save(time, out);
      expiresAt = Math.max(expiresAt, gauge.neededUntil());
    }
    inFlight.save(time, out);
    queue.save(time, out);
    word.save(time, out);
    receipts.save(out);
    return out.finish(stamp, expiresAt);
  }

  private void restore(Format.Reader in) {
    lineage = in.getAsLong();
    long savedAt = Math.min(in.getAsLong(), now.latest());
    for (long left = in.getAsLong(); left > 0; left--) {
      Gauge gauge = Gauge.restore(savedAt, in, now);
      if (now.nanos() < gauge.neededUntil()) {
        gauges.add(gauge);
      }
    }
    inFlight.restore(savedAt, in);
    inFlight.expire(now.nanos(), null);
    queue.restore(savedAt, in);
    queue.expire(now.nanos(), null);
    word.restore(savedAt, in, now.nanos());
    receipts.restore(in);
  }

  /** A limit that is new to the record carries on from the one that remembers most. */
  private Gauge gaugeFor(Limit limit, List<Gauge> taken, List<Gauge> earlier) {
    Gauge longest = null;
    for (Gauge gauge : earlier) {
      if (gauge.measures(limit) && !taken.contains(gauge)) {
        return gauge;
      }
      if (longest == null || gauge.meter().spanNanos() > longest.meter().spanNanos()) {
        longest = gauge;
      }
    }
    Gauge gauge = longest == null ? Gauge.unused(limit, now) : longest.branch(limit, now);
    if (damaged) {
      gauge.lapsed(now.latest(), limit.capacity());
    }
    gauges.add(gauge);
    return gauge;
  }

  private long leaseEnd() {
    return now.latest() + LEASE_NANOS;
  }

  /** The record as one JVM sees it, through the limits of its own rule. */
  public final class Seat {
    private final Report report;
    private final List<Gauge> own;

    private Seat(Report report, List<Gauge> own) {
      this.report = report;
      this.own = own;
    }

    /** What stands in the way of a call. */
    public Verdict weigh(long cost, boolean heedsServer) {
      Verdict verdict = new Verdict();
      long time = now.nanos();
      long keptBack = queue.aheadOf(report.jvm);
      for (Gauge gauge : own) {
        verdict.limitNanos = Math.max(verdict.limitNanos, gauge.waitNanos(time, cost, 0));
        verdict.queuedNanos = Math.max(verdict.queuedNanos, gauge.waitNanos(time, cost, keptBack));
        verdict.othersHoldPermits |= gauge.held.size() > 0;
      }
      if (heedsServer) {
        word.hold(report, cost, inFlight.total(), time, verdict);
      }
      return verdict;
    }

    /** How the tightest limit stands, or null if the rule has none. */
    public @Nullable Standing standing() {
      Standing tightest = null;
      for (Gauge gauge : own) {
        Standing each = new Standing(gauge.meter(), now.nanos(), gauge.held.total());
        tightest = tightest == null || each.remaining() < tightest.remaining() ? each : tightest;
      }
      return tightest;
    }

    /**
     * Holds a call's permits.
     *
     * @param backlog the cost of the JVM's other calls that wait for this quota
     */
    public void take(long cost, long backlog) {
      long jvm = report.jvm;
      for (int i = 0; !own.isEmpty() && i < gauges.size(); i++) {
        Roster held = gauges.get(i).held;
        held.set(jvm, held.of(jvm) + cost, leaseEnd());
      }
      inFlight.set(jvm, inFlight.of(jvm) + cost, leaseEnd());
      queue.set(jvm, Math.min(queue.of(jvm) - cost, backlog), now.latest() + GRACE_NANOS);
    }

    /**
     * Queues for a refused call, unless its other quotas hold it for so long that permits kept for
     * it here would go to waste.
     */
    public void queue(long cost, long backlog, Verdict here, long dueNanos, long askAgainNanos) {
      long capacity = Long.MAX_VALUE;
      long spanNanos = Long.MAX_VALUE;
      for (Gauge gauge : own) {
        capacity = Math.min(capacity, gauge.meter().capacity());
        spanNanos = Math.min(spanNanos, gauge.meter().spanNanos());
      }
      if (own.isEmpty() || dueNanos - here.queuedNanos > spanNanos) {
        return;
      }
      long turn = queue.of(report.jvm);
      if (turn == 0) {
        turn = Math.min(cost + backlog, capacity / Math.max(2, queue.size() + 1));
      }
      turn = Math.max(turn, Math.min(cost, capacity));
      queue.set(report.jvm, turn, now.latest() + askAgainNanos + GRACE_NANOS);
    }

    /** A limit that only other JVMs' rules have counts this one's calls too. */
    private void charge(Gauge gauge, long missingSince) {
      if (own.isEmpty()) {
        return;
      }
      int index = Math.max(0, own.indexOf(gauge));
      report.journals[index].chargeTo(
          gauge.meter(), missingSince, now.local(), now.nanos(), now.latestAt(0));
      gauge.held.set(report.jvm, report.held[index], leaseEnd());
    }
  }
}
