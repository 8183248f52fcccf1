package dev.ratelimit.client.okhttp;

import dev.ratelimit.client.Interceptor;
import dev.ratelimit.client.Invocation;

/** Hooks ConnectInterceptor. Every hop passes it, unless the cache has the response. */
final class Connect implements Interceptor {
  private final Routes routes = new Routes();

  @Override
  public Object intercept(Invocation invocation) throws Throwable {
    return new Exchange(invocation, routes).govern();
  }
}
