package dev.ratelimit.client.okhttp;

import dev.ratelimit.client.Interceptor;
import dev.ratelimit.client.Invocation;
import dev.ratelimit.engine.Call;
import org.jspecify.annotations.Nullable;

/** Hooks the sink that a request's body is written to, which keeps a long upload in flight. */
final class Upload implements Interceptor {
  private static final ThreadLocal<@Nullable Call> SENDING = new ThreadLocal<>();

  /** Runs a send, whose body OkHttp writes on this thread. */
  static Object during(Call call, Invocation send) throws Throwable {
    Call outer = SENDING.get();
    SENDING.set(call);
    try {
      return send.proceed();
    } finally {
      SENDING.set(outer);
    }
  }

  @Override
  public Object intercept(Invocation invocation) {
    Call call = SENDING.get();
    if (call != null) {
      call.progress();
    }
    return UNTOUCHED;
  }
}
