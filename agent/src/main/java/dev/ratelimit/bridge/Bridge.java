package dev.ratelimit.bridge;

import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Leads from a hooked method into the agent. It is defined under another name in {@code java.lang},
 * the one place that every class loader and module can see, so it names only JDK types.
 */
public final class Bridge {
  /** Finds what handles a class's method. The agent sets it before it hooks anything. */
  @SuppressWarnings("NullAway.Init")
  private static volatile BiFunction<
          Class<?>, String, BiFunction<Object, Object[], Object @Nullable []>>
      sites;

  private Bridge() {}

  /**
   * Offers a call to the agent, which may throw whatever the method itself does.
   *
   * @param method its name and descriptor
   * @return null to run the method's body, or else its result as the only element
   */
  public static Object @Nullable [] enter(
      Class<?> owner, String method, Object self, Object[] arguments) {
    return sites.apply(owner, method).apply(self, arguments);
  }
}
