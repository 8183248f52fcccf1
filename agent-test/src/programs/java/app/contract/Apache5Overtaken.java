package app.contract;

import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.async.methods.SimpleHttpResponse;
import org.apache.hc.client5.http.async.methods.SimpleResponseConsumer;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.async.MinimalHttpAsyncClient;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManager;
import org.apache.hc.client5.http.nio.AsyncConnectionEndpoint;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.nio.support.BasicClientExchangeHandler;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/**
 * Apache 5's minimal asynchronous client, whose {@code execute} returns only when a response
 * without a body has been dealt with. It has no future, which a cancel would end in any case.
 */
public final class Apache5Overtaken implements Driver {
  private final MinimalHttpAsyncClient client = HttpAsyncClients.createMinimal(new SlowPool());

  public Apache5Overtaken(Settings settings) {
    client.start();
  }

  @Override
  public void call(Order order, Reply reply) {
    Cancellable call =
        client.execute(
            new BasicClientExchangeHandler<SimpleHttpResponse>(
                new BasicRequestProducer(
                    new BasicHttpRequest(order.method, URI.create(order.url)), null),
                SimpleResponseConsumer.create(),
                new Apache5Async.Callback(reply)),
            null,
            HttpClientContext.create());
    reply.onCancel(call::cancel);
  }

  private static final class SlowPool extends PoolingAsyncClientConnectionManager {
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    @Override
    public Future<AsyncConnectionEndpoint> lease(
        String id,
        HttpRoute route,
        Object state,
        Timeout timeout,
        FutureCallback<AsyncConnectionEndpoint> callback) {
      Future<AsyncConnectionEndpoint> lease = super.lease(id, route, state, timeout, callback);
      released.join();
      return lease;
    }

    @Override
    public void release(AsyncConnectionEndpoint endpoint, Object state, TimeValue keepAlive) {
      super.release(endpoint, state, keepAlive);
      released.complete(null);
    }
  }
}
