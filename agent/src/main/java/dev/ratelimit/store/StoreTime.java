package dev.ratelimit.store;

import static dev.ratelimit.rule.Durations.MILLISECOND;

import dev.ratelimit.store.backend.Outcome;
import dev.ratelimit.store.record.Moment;
import java.io.File;

/** Reckons the store's time from its last answer and this JVM's monotonic clock. */
final class StoreTime {
  /** Two clocks that NTP steers part by at most one in so many. */
  private static final int DRIFT = 1_000;

  /** A directory's clock is cut off to this. */
  private static final long RESOLUTION_NANOS = (File.separatorChar == '/' ? 1 : 16) * MILLISECOND;

  private final long storeNanos;
  private final long wallAheadNanos;
  private final long sentAt;
  private final long answeredAt;

  StoreTime(Outcome outcome, long sentAt, long answeredAt) {
    this.storeNanos = outcome.nanos();
    this.wallAheadNanos = outcome.wallAheadNanos();
    this.sentAt = sentAt;
    this.answeredAt = answeredAt;
  }

  Moment at(long now) {
    long driftNanos = (now - sentAt) / DRIFT;
    return new Moment(
        now,
        storeNanos + (now - answeredAt) - driftNanos,
        storeNanos + (now - sentAt) + driftNanos + RESOLUTION_NANOS,
        wallAheadNanos);
  }
}
