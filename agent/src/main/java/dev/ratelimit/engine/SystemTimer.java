package dev.ratelimit.engine;

import static dev.ratelimit.rule.Durations.FOREVER;
import static dev.ratelimit.rule.Durations.SECOND;

import dev.ratelimit.log.Daemons;
import dev.ratelimit.log.Log;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The JVM's clocks, one thread for alarms and a few for asynchronous calls, all made on need. */
final class SystemTimer implements Timer {
  /** More than one, since a client may look up a host name on the thread that continues it. */
  private static final int DISPATCH_THREADS = 4;

  private final long origin = System.nanoTime();
  private final AtomicLong wakeAt = new AtomicLong(FOREVER);
  private @Nullable Thread thread;
  private @Nullable Executor dispatch;

  @Override
  public long nanos() {
    return System.nanoTime() - origin;
  }

  @Override
  public long wallMillis() {
    return System.currentTimeMillis();
  }

  /** Called under the engine's lock. */
  @Override
  public void wakeAt(long nanos, Runnable tick) {
    wakeAt.set(nanos);
    if (thread == null) {
      Runnable loop =
          new Runnable() {
            @Override
            public void run() {
              tickForever(tick);
            }
          };
      Thread started = new Daemons("timer").newThread(loop);
      started.start();
      thread = started;
    }
    LockSupport.unpark(thread);
  }

  @Override
  public void execute(Runnable continuation) {
    dispatch().execute(continuation);
  }

  private void tickForever(Runnable tick) {
    while (true) {
      long at = wakeAt.get();
      long waitNanos = at - nanos();
      if (waitNanos > 0) {
        // Containers interrupt threads that they do not own, which would turn parking into a spin.
        Thread.interrupted();
        LockSupport.parkNanos(this, waitNanos);
      } else if (wakeAt.compareAndSet(at, FOREVER)) {
        runOrPutOff(tick);
      }
    }
  }

  /** Every wait depends on this thread, so it outlives any fault, even a full heap. */
  private void runOrPutOff(Runnable tick) {
    try {
      tick.run();
    } catch (Throwable e) {
      wakeAt.set(nanos() + SECOND);
      try {
        Log.fault("waking calls", e);
      } catch (OutOfMemoryError stillFull) {
        // The fault has been counted, and there is no room to say more.
      }
    }
  }

  private synchronized Executor dispatch() {
    if (dispatch == null) {
      ThreadPoolExecutor pool =
          new ThreadPoolExecutor(
              DISPATCH_THREADS,
              DISPATCH_THREADS,
              30,
              TimeUnit.SECONDS,
              new LinkedBlockingQueue<>(),
              new Daemons("dispatch"));
      pool.allowCoreThreadTimeOut(true);
      dispatch = pool;
    }
    return dispatch;
  }
}
