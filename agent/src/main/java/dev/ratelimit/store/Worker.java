package dev.ratelimit.store;

import static dev.ratelimit.limit.Arithmetic.MILLISECOND;
import static dev.ratelimit.limit.Arithmetic.SECOND;

import dev.ratelimit.limit.Clock;
import dev.ratelimit.log.Log;
import dev.ratelimit.store.backend.Backend;
import dev.ratelimit.store.backend.Outcome;
import dev.ratelimit.store.backend.Swap;
import dev.ratelimit.store.record.Format;
import dev.ratelimit.store.record.Moment;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries the books to the backend, one round at a time. What gathers during one trip goes in the
 * next, so the more calls there are, the less each costs. It never sleeps: it returns its wait.
 */
final class Worker {
  /** An idle JVM has to notice a restart too, or its usage would be missing from the records. */
  private static final long HEARTBEAT_NANOS = 2 * SECOND;

  private static final long UNUSED_HEARTBEAT_NANOS = 30 * SECOND;

  /** A clock that is further off than this has stepped, or the swap has lain in a frozen socket. */
  private static final long BEHIND_NANOS = 20 * MILLISECOND;

  private static final long AHEAD_NANOS = SECOND;

  /** The first loss is the rule in a fleet: it fetches what the others have written. */
  private static final int LOSSES_BEFORE_INSISTING = 1;

  private static final int LOSSES_BEFORE_WAITING = 3;

  private final Books books;
  private final Watch watch;
  private final Supplier<Backend> backends;
  private final Clock clock;
  private final SplittableRandom random;
  private final String probeKey;
  private final Rejoining rejoining = new Rejoining();
  private @Nullable Backend backend;
  private @Nullable StoreTime time;
  private byte @Nullable [] probe;
  private long lastTripAt = -UNUSED_HEARTBEAT_NANOS;
  private long notBefore;
  private int losses;

  Worker(Books books, Watch watch, Supplier<Backend> backends, Clock clock, long seed) {
    this.books = books;
    this.watch = watch;
    this.backends = backends;
    this.clock = clock;
    this.random = new SplittableRandom(seed);
    this.probeKey = "probe-" + Long.toHexString(random.nextLong());
  }

  /**
   * Makes a trip if one is due. Returns the time until the next, or -1 when the store has ended.
   */
  long work() {
    boolean failing = watch.isFailing();
    if (books.isClosed() && (failing || (books.isReported() && !books.hasFlights()))) {
      if (backend != null) {
        backend.close();
      }
      return -1;
    }
    long now = clock.nanos();
    long heartbeatNanos = books.hasAccounts() ? HEARTBEAT_NANOS : UNUSED_HEARTBEAT_NANOS;
    long dueAt = Math.min(books.dueAt(now), lastTripAt + heartbeatNanos);
    dueAt = Math.max(notBefore, failing ? rejoining.nextTryAt(now) : losses > 0 ? now : dueAt);
    if (dueAt > now) {
      return dueAt - now;
    }
    attempt();
    return 0;
  }

  private void attempt() {
    int failures = watch.begin();
    try {
      boolean upToDate = trip();
      if (upToDate && watch.isFailing()) {
        rejoining.tried(watch.recover(failures), clock.nanos());
      }
    } catch (IOException e) {
      fail(String.valueOf(e.getMessage()));
    } catch (Throwable e) {
      Log.fault("using the store", e);
      fail("an internal error");
    } finally {
      lastTripAt = clock.nanos();
      watch.end();
    }
    tidy();
  }

  private void fail(String cause) {
    losses = 0;
    watch.fail(cause);
    rejoining.tried(false, clock.nanos());
  }

  /** Returns whether the store now has all that there was to report. */
  private boolean trip() throws IOException {
    if (time == null) {
      // No time is within these bounds, so this only reads the clock.
      swap(Collections.singletonList(new Swap(probeKey, null, Format.blank(0, 0))), 1, 0);
    }
    Round round = new Round(random);
    books.fill(round);
    boolean won = false;
    try {
      won = send(round);
    } finally {
      if (!won) {
        books.takeBack(round);
      }
    }
    if (!won) {
      losses++;
      notBefore = losses < LOSSES_BEFORE_WAITING ? 0 : clock.nanos() + backOffNanos();
      return false;
    }
    losses = 0;
    round.won();
    List<Answer> answers = books.confirm(round);
    // The engine's lock is no part of the store's time.
    watch.end();
    for (Answer answer : answers) {
      answer.give();
    }
    if (!answers.isEmpty()) {
      watch.warm();
    }
    return !round.hasLeftOver();
  }

  private long backOffNanos() {
    return random.nextLong(Math.min(losses, 20) * MILLISECOND / 2);
  }

  /** With nothing to report it writes a probe, since a store may answer and yet refuse writes. */
  private boolean send(Round round) throws IOException {
    Moment now = Objects.requireNonNull(time).at(clock.nanos());
    List<Swap> swaps = round.decide(now);
    boolean probes = swaps.isEmpty();
    if (probes) {
      byte[] blank = Format.blank(random.nextLong(), now.latest() + 2 * UNUSED_HEARTBEAT_NANOS);
      swaps = Collections.singletonList(new Swap(probeKey, probe, blank));
    }
    Outcome outcome = swap(swaps, now.nanos() - BEHIND_NANOS, now.latest() + AHEAD_NANOS);
    List<byte @Nullable []> current = outcome.current();
    if (probes) {
      probe = current == null ? swaps.get(0).record() : current.get(0);
    } else if (current != null) {
      round.lost(current);
    }
    if (outcome.reconnected()) {
      books.reportAll();
      round.noteLeftOver(true);
    }
    return current == null;
  }

  private Outcome swap(List<Swap> swaps, long earliest, long latest) throws IOException {
    backend = backend == null ? backends.get() : backend;
    long sentAt = clock.nanos();
    Outcome outcome = backend.swap(swaps, earliest, latest, losses >= LOSSES_BEFORE_INSISTING);
    time = new StoreTime(outcome, sentAt, clock.nanos());
    return outcome;
  }

  private void tidy() {
    try {
      if (backend != null && losses == 0 && !watch.isFailing()) {
        backend.tidy();
      }
    } catch (IOException | RuntimeException expected) {
      // It is tried again, and a store that is broken fails its next swap.
    }
  }
}
