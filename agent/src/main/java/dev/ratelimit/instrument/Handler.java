package dev.ratelimit.instrument;

import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** What the bridge calls with a hooked method's receiver and arguments. */
interface Handler extends BiFunction<Object, Object[], Object @Nullable []> {
  /** Returns null to run the method's body, or else its result as the only element. */
  @Override
  Object @Nullable [] apply(Object self, Object[] arguments);
}
