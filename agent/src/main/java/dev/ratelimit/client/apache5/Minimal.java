package dev.ratelimit.client.apache5;

import dev.ratelimit.client.Interceptor;
import dev.ratelimit.client.Invocation;
import dev.ratelimit.client.LateMatch;
import java.io.Closeable;
import java.io.InputStream;
import org.apache.hc.core5.concurrent.CancellableDependency;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.EofSensorInputStream;

/** Hooks the minimal classic client. */
final class Minimal implements Interceptor {
  @Override
  public Object intercept(Invocation invocation) throws Throwable {
    HttpHost target = invocation.argument(0, HttpHost.class);
    ClassicHttpRequest request = invocation.argument(1, ClassicHttpRequest.class);

    LateMatch call =
        target == null || request == null
            ? null
            : new Hops().openEarly(invocation.gate(), target, request, false);
    if (call == null) {
      return UNTOUCHED;
    }
    CancellableDependency abortable =
        request instanceof CancellableDependency ? (CancellableDependency) request : null;
    return new ClassicExchange(invocation, call, request, abortable) {
      @Override
      Closeable connection(InputStream body) {
        // Closing it would first read it to the end.
        return body instanceof EofSensorInputStream ? ((EofSensorInputStream) body)::abort : body;
      }
    }.run();
  }
}
