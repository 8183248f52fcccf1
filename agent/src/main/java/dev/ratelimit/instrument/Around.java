package dev.ratelimit.instrument;

import dev.ratelimit.bridge.Bridge;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.implementation.bytecode.assign.Assigner;
import org.jspecify.annotations.Nullable;

/** The code that is copied into every hooked method. It adds no member to the class. */
final class Around {
  private Around() {}

  @Advice.OnMethodEnter(skipOn = Advice.OnNonDefaultValue.class)
  static Object @Nullable [] enter(
      @Advice.Origin Class<?> owner,
      @Advice.Origin("#m#d") String method,
      @Advice.This Object self,
      @Advice.AllArguments Object[] arguments) {
    return Bridge.enter(owner, method, self, arguments);
  }

  @Advice.OnMethodExit
  @SuppressWarnings("UnusedVariable") // assigning the parameter sets the method's result
  static void exit(
      @Advice.Enter Object @Nullable [] replacement,
      @Advice.Return(readOnly = false, typing = Assigner.Typing.DYNAMIC) Object result) {
    if (replacement != null) {
      result = replacement[0];
    }
  }
}
