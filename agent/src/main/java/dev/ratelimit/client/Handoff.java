package dev.ratelimit.client;

import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Continues an application's call on the thread of the engine that ends its wait, with the context
 * class loader and the permissions that the call had.
 */
public final class Handoff implements Executor {
  private final @Nullable AccessControlContext rights =
      System.getSecurityManager() == null ? null : AccessController.getContext();
  private final @Nullable ClassLoader contextLoader =
      AccessController.doPrivileged(new ContextLoader());

  private Handoff() {}

  public static Executor fromThisThread() {
    return new Handoff();
  }

  @Override
  public void execute(Runnable work) {
    ClassLoader own = AccessController.doPrivileged(new ContextLoader());
    setContextLoader(contextLoader);
    try {
      runWith(rights, work);
    } finally {
      setContextLoader(own);
    }
  }

  private static void setContextLoader(@Nullable ClassLoader loader) {
    runWith(null, () -> Thread.currentThread().setContextClassLoader(loader));
  }

  /** Null stands for the agent's own rights. */
  private static void runWith(@Nullable AccessControlContext rights, Runnable work) {
    PrivilegedAction<Boolean> action =
        () -> {
          work.run();
          return true;
        };
    AccessController.doPrivileged(action, rights);
  }

  private static final class ContextLoader implements PrivilegedAction<ClassLoader> {
    @Override
    public ClassLoader run() {
      return Thread.currentThread().getContextClassLoader();
    }
  }
}
