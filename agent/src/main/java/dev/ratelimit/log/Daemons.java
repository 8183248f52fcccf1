package dev.ratelimit.log;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.ThreadFactory;

/**
 * Makes the agent's threads: named daemons that report their faults, and take neither thread group,
 * context class loader nor permissions from the application thread that first needs them.
 */
public final class Daemons implements ThreadFactory {
  private final String name;

  /** Threads are called {@code ratelimit-<job>}. */
  public Daemons(String job) {
    this.name = "ratelimit-" + job;
  }

  @Override
  public Thread newThread(Runnable work) {
    return AccessController.doPrivileged(
        new PrivilegedAction<Thread>() {
          @Override
          public Thread run() {
            Thread thread = new Daemon(rootGroup(), work, name);
            thread.setDaemon(true);
            thread.setContextClassLoader(Daemons.class.getClassLoader());
            return thread;
          }
        });
  }

  private static ThreadGroup rootGroup() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }

  private static final class Daemon extends Thread {
    Daemon(ThreadGroup group, Runnable work, String name) {
      super(group, work, name);
    }

    @Override
    public void run() {
      try {
        super.run();
      } catch (Throwable e) {
        Log.fault("running " + getName(), e);
      }
    }
  }
}
