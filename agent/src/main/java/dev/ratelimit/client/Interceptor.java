package dev.ratelimit.client;

import org.jspecify.annotations.Nullable;

/**
 * Runs in place of one method of a client. It needs a constructor without arguments, and one
 * instance serves all threads. A constructor or class initialiser that throws means that the hook
 * does not fit this version of the client, which is then reported and left alone.
 */
public interface Interceptor {
  /** The result that lets the method's own body run, with its own arguments. */
  Object UNTOUCHED = new Object();

  /**
   * Handles one call.
   *
   * <p>A checked exception reaches the application, and so does an unchecked one that came from
   * {@link Invocation#proceed} or went through {@link Invocation#deliberate}. Any other is a bug:
   * it is logged, and the application gets the outcome of one run of the method's body.
   *
   * @return the method's result (null for {@code void}), or {@link #UNTOUCHED}
   */
  @Nullable Object intercept(Invocation invocation) throws Throwable;
}
