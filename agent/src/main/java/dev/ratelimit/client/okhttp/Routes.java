package dev.ratelimit.client.okhttp;

import dev.ratelimit.client.Members;
import org.jspecify.annotations.Nullable;

/**
 * Prepares a call for one more request, as RetryAndFollowUpInterceptor does before a redirect.
 * Without that, a call whose connection has closed finds that it has used up its routes.
 */
final class Routes {

  /** From 3.14 to 4.3. Earlier versions need nothing. */
  private static final Members.@Nullable Slot<Object> TRANSMITTER =
      Layout.CHAIN.optionalField("transmitter");

  private Routes() {}

  /** Ends an exchange that has written nothing. Its connection might not outlast the wait. */
  static void abandon(okhttp3.Interceptor.Chain connected) {
    Members.Slot<Object> slot = Layout.CHAIN.optionalField("exchange");
    if (slot != null) {
      Object exchange = slot.get(connected);
      Members members = Members.of(exchange.getClass());
      members.method("noNewExchangesOnConnection").call(exchange);
      members.method("detachWithViolence").call(exchange);
      return;
    }
    Object allocation = Layout.CHAIN.<Object>field("streamAllocation").get(connected);
    Object codec = Layout.CHAIN.<Object>field("httpCodec").get(connected);
    Members.of(allocation.getClass())
        .onlyMethod("streamFinished")
        .call(allocation, true, codec, 0L, null);
  }

  static void renew(okhttp3.Interceptor.Chain chain) {
    okhttp3.Request request = chain.request();
    if (TRANSMITTER != null) {
      Object transmitter = TRANSMITTER.get(chain);
      Members.of(transmitter.getClass())
          .method("prepareToConnect", okhttp3.Request.class)
          .call(transmitter, request);
      return;
    }
    okhttp3.Call call = chain.call();
    Members members = Members.of(call.getClass());
    Members.Action<Void> exit =
        members.optionalMethod("exitNetworkInterceptorExchange$okhttp", boolean.class);
    if (exit == null) {
      return;
    }
    exit.call(call, true);
    String name = "enterNetworkInterceptorExchange";
    Members.Action<Void> enter = members.optionalMethod(name, okhttp3.Request.class, boolean.class);
    if (enter != null) {
      enter.call(call, request, true);
    } else {
      members
          .method(name, okhttp3.Request.class, boolean.class, Layout.CHAIN.type())
          .call(call, request, true, chain);
    }
  }
}
