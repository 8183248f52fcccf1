package dev.ratelimit.client;

import dev.ratelimit.log.Daemons;
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Continues an application's call on one of a few threads of the agent, with the context class
 * loader and the permissions that the call had.
 */
public final class Handoff implements Executor {
  private final @Nullable ClassLoader contextLoader;
  private final @Nullable AccessControlContext rights;

  private Handoff() {
    if (System.getSecurityManager() == null) {
      rights = null;
      contextLoader = Thread.currentThread().getContextClassLoader();
    } else {
      rights = AccessController.getContext();
      contextLoader =
          AccessController.doPrivileged(
              (PrivilegedAction<ClassLoader>) () -> Thread.currentThread().getContextClassLoader());
    }
  }

  public static Executor fromThisThread() {
    return new Handoff();
  }

  @Override
  public void execute(Runnable work) {
    Pool.THREADS.execute(() -> runInContext(work));
  }

  private void runInContext(Runnable work) {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(contextLoader);
    try {
      AccessController.doPrivileged(
          (PrivilegedAction<Boolean>)
              () -> {
                work.run();
                return true;
              },
          rights);
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  private static final class Pool {
    /** More than one, so that a slow name look-up does not hold up calls to other hosts. */
    private static final int SIZE = 4;

    static final ThreadPoolExecutor THREADS =
        new ThreadPoolExecutor(
            SIZE, SIZE, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), new Daemons("send"));

    static {
      THREADS.allowCoreThreadTimeOut(true);
    }
  }
}
