package dev.ratelimit.store.record;

import static dev.ratelimit.rule.Durations.SECOND;

import dev.ratelimit.limit.Limits;
import dev.ratelimit.limit.Meter;
import dev.ratelimit.rule.Learn;
import dev.ratelimit.rule.Limit;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Objects;

/**
 * All JVMs' use of one limit: what is spent, what each still holds, and what the server has put in
 * the limit's place. Its meter has no margin, since each JVM applies that before it reports.
 */
final class Gauge implements Roster.Lapse {
  private static final long LEARNED_FOR_NANOS = 60 * SECOND;

  final Roster held = new Roster();
  private Meter meter;
  private long learned;
  private long learnedUntil;

  /** When it can be dropped, if no JVM's rule has its limit any more. */
  private long neededUntil;

  private Gauge(Meter meter) {
    this.meter = meter;
  }

  static Gauge unused(Limit limit, Moment now) {
    return new Gauge(Meter.of(limit.withMargin(-1), now));
  }

  /** A gauge for another limit, that starts as used as this one. */
  Gauge branch(Limit limit, Moment now) {
    Gauge branch = new Gauge(meter);
    branch.meter = successor(limit, now);
    branch.held.copy(held);
    return branch;
  }

  Meter meter() {
    return meter;
  }

  /** Whether the limit differs from this one's in its numbers alone. */
  boolean measures(Limit other) {
    Limit own = meter.limit();
    return own.perNanos() == other.perNanos()
        && (own.burst() > 0) == (other.burst() > 0)
        && Objects.equals(own.resetsAt(), other.resetsAt())
        && own.zone().equals(other.zone());
  }

  void learn(long requests, Moment now) {
    learned = requests;
    learnedUntil = now.nanos() + Math.max(LEARNED_FOR_NANOS, meter.spanNanos());
  }

  /** Puts a JVM's limit in force, or what any JVM has learned instead, as its rule allows. */
  void enforce(Limit written, Limit followed, Learn learn, Moment now) {
    Limit limit = followed;
    if (learn != Learn.OFF && learned > 0 && now.nanos() < learnedUntil) {
      long requests = learn == Learn.FOLLOW ? learned : Math.min(learned, written.requests());
      limit = Limits.withRequests(written, requests);
    }
    if (limit.requests() != meter.limit().requests() || limit.burst() != meter.limit().burst()) {
      meter = successor(limit, now);
    }
    neededUntil = now.latest() + QuotaRecord.LEASE_NANOS + meter.memoryNanos(now.nanos());
  }

  long neededUntil() {
    return Math.max(neededUntil, learnedUntil);
  }

  long waitNanos(long now, long cost, long keptBack) {
    return meter.waitNanos(now, cost, keptBack, held.total());
  }

  /** The server may have counted a silent JVM's calls at any time until its lease ended. */
  @Override
  public void lapsed(long at, long permits) {
    meter.settle(at, at, at, permits);
  }

  void save(long now, Format.Writer out) {
    Limit limit = meter.limit();
    out.accept(limit.requests());
    out.accept(limit.perNanos());
    out.accept(limit.burst());
    LocalTime resetsAt = limit.resetsAt();
    out.accept(resetsAt == null ? -1 : resetsAt.toSecondOfDay());
    if (resetsAt != null) {
      out.text(limit.zone().getId());
    }
    meter.save(now, out);
    held.save(now, out);
    out.accept(now < learnedUntil ? learned : 0);
    out.accept(Math.max(0, learnedUntil - now));
    out.accept(neededUntil - now);
  }

  static Gauge restore(long savedAt, Format.Reader in, Moment now) {
    Limit limit = Limit.window(in.getAsLong(), in.getAsLong()).withBurst(in.getAsLong());
    long resetsAt = in.getAsLong();
    if (resetsAt >= 0) {
      limit = limit.withCalendar(LocalTime.ofSecondOfDay(resetsAt), ZoneId.of(in.text()));
    }
    Gauge gauge = unused(limit, now);
    gauge.meter.restore(savedAt, in);
    gauge.held.restore(savedAt, in);
    gauge.learned = in.getAsLong();
    gauge.learnedUntil = savedAt + in.getAsLong();
    gauge.neededUntil = savedAt + in.getAsLong();
    gauge.held.expire(now.nanos(), gauge);
    return gauge;
  }

  private Meter successor(Limit limit, Moment now) {
    return Meter.after(new Meter[] {meter}, limit.withMargin(-1), now.nanos(), 0, now);
  }
}
