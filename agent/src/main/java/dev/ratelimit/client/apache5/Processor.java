package dev.ratelimit.client.apache5;

import dev.ratelimit.client.Interceptor;
import dev.ratelimit.client.Invocation;
import dev.ratelimit.client.LateMatch;
import org.apache.hc.core5.http.HttpRequest;
import org.jspecify.annotations.Nullable;

/** Hooks the request interceptors, which later versions run only once there is a connection. */
final class Processor implements Interceptor {
  @Override
  public @Nullable Object intercept(Invocation invocation) throws Throwable {
    HttpRequest request = invocation.argument(0, HttpRequest.class);
    if (request == null || !LateMatch.awaits(request)) {
      return UNTOUCHED;
    }
    invocation.proceed();
    LateMatch.check(request, () -> Hops.headers(request));
    return null;
  }
}
