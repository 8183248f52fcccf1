package dev.ratelimit.client;

/**
 * Knows whether this thread is inside a governed send, as when an interceptor fetches a token. A
 * call made there must not wait: the permit it waits for may be the one that its thread holds.
 */
public final class Nesting {
  private static final ThreadLocal<Boolean> SENDING = new ThreadLocal<>();

  private Nesting() {}

  public static boolean isNested() {
    return Boolean.TRUE.equals(SENDING.get());
  }

  /** Begins a send. Pass the result to {@link #leave} in a {@code finally} block. */
  public static boolean enter() {
    boolean nested = isNested();
    SENDING.set(true);
    return nested;
  }

  public static void leave(boolean nested) {
    SENDING.set(nested);
  }
}
