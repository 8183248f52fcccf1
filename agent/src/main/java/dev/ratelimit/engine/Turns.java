package dev.ratelimit.engine;

import static dev.ratelimit.rule.Durations.FOREVER;

import dev.ratelimit.log.Log;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * The engine's one lock, which makes a call's permits all or nothing. A turn reads the clock once,
 * and ends by doing what has become due. Nobody waits, logs or calls out during one.
 */
final class Turns implements Runnable {
  private final ReentrantLock lock = new ReentrantLock();
  private final Timer timer;
  private final Alarms alarms;
  private final Scheduler scheduler;
  private final Outbox outbox;
  private long now;
  private long timerSetFor = FOREVER;

  Turns(Timer timer, Alarms alarms, Scheduler scheduler, Outbox outbox) {
    this.timer = timer;
    this.alarms = alarms;
    this.scheduler = scheduler;
    this.outbox = outbox;
  }

  /** Takes the lock and returns the time. */
  @SuppressWarnings("LockNotBeforeTry")
  long begin() {
    lock.lock();
    now = timer.nanos();
    return now;
  }

  void end() {
    try {
      catchUp();
    } finally {
      List<Runnable> deeds = outbox.empty();
      lock.unlock();
      if (deeds != null) {
        Outbox.run(deeds);
      }
    }
  }

  /** Computes something in one turn, from the time. */
  <T> T read(LongFunction<T> reader) {
    long time = begin();
    try {
      return reader.apply(time);
    } finally {
      end();
    }
  }

  /** Does something in one turn. The path of every call spells this out, to spare the lambda. */
  void act(LongConsumer action) {
    long time = begin();
    try {
      action.accept(time);
    } finally {
      end();
    }
  }

  /** The timer's turn. */
  @Override
  public void run() {
    begin();
    timerSetFor = FOREVER;
    end();
  }

  private void catchUp() {
    try {
      scheduler.run(now);
      if (alarms.nextAt() < timerSetFor) {
        timer.wakeAt(alarms.nextAt(), this);
        timerSetFor = alarms.nextAt();
      }
    } catch (Throwable e) {
      scheduler.releaseAll();
      outbox.add(() -> Log.fault("scheduling calls", e));
    }
  }
}
