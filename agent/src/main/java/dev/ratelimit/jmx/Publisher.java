package dev.ratelimit.jmx;

import dev.ratelimit.log.Daemons;
import java.lang.instrument.Instrumentation;
import java.util.concurrent.Semaphore;

/** Registers the beans, and keeps them up to date, on a thread of its own. */
public final class Publisher {
  /** A system property by which {@code top} learns the state without starting JMX itself. */
  public static final String PROPERTY = "ratelimit.agent";

  public static final String STARTED = "started";
  public static final String PUBLISHED = "published";
  public static final String NO_JMX = "no-jmx";

  /** JMX takes long to start. This spares a short program, and the first call's processor time. */
  private static final long DELAY_MILLIS = 750;

  private final Semaphore changes = new Semaphore(0);

  /** Call it at the application's first request. */
  public void start(Running agent, Instrumentation instrumentation) {
    Runnable work =
        new Runnable() {
          @Override
          public void run() {
            try {
              publish(agent, instrumentation);
            } catch (InterruptedException e) {
              Thread.currentThread().interrupt();
            }
          }
        };
    new Daemons("jmx").newThread(work).start();
  }

  /** Never blocks. */
  public void rulesChanged() {
    changes.release();
  }

  private void publish(Running agent, Instrumentation instrumentation) throws InterruptedException {
    Thread.sleep(DELAY_MILLIS);
    try {
      Class.forName("java.lang.management.ManagementFactory", false, null);
    } catch (ClassNotFoundException e) {
      System.setProperty(PROPERTY, NO_JMX);
      return;
    }
    new LogManagerChoice(instrumentation).await();
    Beans beans = Beans.onPlatform(agent);
    System.setProperty(PROPERTY, PUBLISHED);
    while (true) {
      changes.acquire();
      changes.drainPermits();
      beans.sync();
    }
  }
}
