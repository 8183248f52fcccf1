package dev.ratelimit.store;

import static dev.ratelimit.rule.Durations.MILLISECOND;
import static dev.ratelimit.rule.Durations.SECOND;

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
import java.util.Optional;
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

  private final Books books;
  private final Watch watch;
  private final Supplier<Backend> backends;
  private final Clock clock;
  private final SplittableRandom random;
  private final String probeKey;
  private final Rejoining rejoining = new Rejoining();
  private final Losses losses;
  private @Nullable Backend backend;
  private @Nullable StoreTime time;
  private byte @Nullable [] probe;
  private boolean isWarm;
  private long lastTripAt = -UNUSED_HEARTBEAT_NANOS;

  Worker(Books books, Watch watch, Supplier<Backend> backends, Clock clock, long seed) {
    this.books = books;
    this.watch = watch;
    this.backends = backends;
    this.clock = clock;
    this.random = new SplittableRandom(seed);
    this.losses = new Losses(random);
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
    long heartbeatNanos = books.accounts() > 0 ? HEARTBEAT_NANOS : UNUSED_HEARTBEAT_NANOS;
    long dueAt = Math.min(books.dueAt(now), lastTripAt + heartbeatNanos);
    if (losses.any()) {
      dueAt = losses.retryAt();
    } else if (failing) {
      dueAt = rejoining.nextTryAt(now);
    }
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
    losses.clear();
    watch.fail(cause);
    rejoining.tried(false, clock.nanos());
  }

  /** Returns whether the store now has all that there was to report. */
  private boolean trip() throws IOException {
    if (time == null) {
      // No time is within these bounds, so this only reads the clock.
      swap(Collections.singletonList(new Swap(probeKey, null, Format.blank(0, 0))), 1, 0);
    }
    // A first try loads classes, for which nobody else is to be kept waiting.
    Optional<Round> won = isWarm || losses.any() ? backend().alone(this::tryTwice) : tryOnce();
    if (!won.isPresent()) {
      return false;
    }
    Round round = won.get();
    round.won();
    List<Answer> answers = books.confirm(round);
    // The engine's lock is no part of the store's time.
    watch.end();
    for (Answer answer : answers) {
      answer.give();
    }
    if (!answers.isEmpty()) {
      isWarm = true;
      watch.warm();
    }
    return !round.hasLeftOver();
  }

  /** The second try is on the records that the first has fetched. */
  private Optional<Round> tryTwice() throws IOException {
    Optional<Round> round = tryOnce();
    return !round.isPresent() && losses.retryAt() <= clock.nanos() ? tryOnce() : round;
  }

  /** Returns the round if it is in the store. */
  private Optional<Round> tryOnce() throws IOException {
    Round round = new Round(random);
    books.fill(round);
    boolean won = false;
    try {
      won = send(round);
      return won ? Optional.of(round) : Optional.empty();
    } finally {
      if (!won) {
        books.takeBack(round);
      }
    }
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
    losses.note(outcome, now.local(), clock.nanos());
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
    Backend opened = backend();
    long sentAt = clock.nanos();
    Outcome outcome = opened.swap(swaps, earliest, latest, losses.any());
    time = new StoreTime(outcome, sentAt, clock.nanos());
    return outcome;
  }

  private Backend backend() {
    backend = backend == null ? backends.get() : backend;
    return backend;
  }

  private void tidy() {
    try {
      if (backend != null && !losses.any() && !watch.isFailing()) {
        backend.tidy();
      }
    } catch (IOException | RuntimeException expected) {
      // It is tried again, and a store that is broken fails its next swap.
    }
  }
}
