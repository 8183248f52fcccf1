package dev.ratelimit.client.apache5;

import dev.ratelimit.client.Interceptor;
import dev.ratelimit.client.Invocation;
import dev.ratelimit.client.LateMatch;
import org.apache.hc.client5.http.async.AsyncExecChain;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.core5.http.HttpRequest;
import org.jspecify.annotations.Nullable;

/** Hooks the link of the asynchronous chain that leases a connection. Every hop passes it. */
final class AsyncConnect implements Interceptor {
  private final Sharing sharing = new Sharing();

  @Override
  public @Nullable Object intercept(Invocation invocation) {
    HttpRequest request = invocation.argument(0, HttpRequest.class);
    AsyncExecChain.Scope scope = invocation.argument(2, AsyncExecChain.Scope.class);
    AsyncExecRuntime runtime = scope.execRuntime;
    boolean pinned =
        runtime.isEndpointAcquired() && Hops.authenticatesConnection(scope.clientContext);

    Hops hops = Hops.of(runtime);
    LateMatch call =
        hops.openEarly(invocation.gate(), scope.route.getTargetHost(), request, pinned);
    if (call == null) {
      return UNTOUCHED;
    }
    if (!pinned) {
      runtime.releaseEndpoint(); // still held after a challenge or a redirect
    }
    new AsyncHop(invocation, hops, call, pinned, sharing).go();
    return null;
  }
}
