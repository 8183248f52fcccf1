package app.contract;

import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.http.HttpResponse;
import org.apache.http.client.methods.HttpRequestBase;
import org.apache.http.concurrent.FutureCallback;
import org.apache.http.cookie.Cookie;
import org.apache.http.impl.client.BasicCookieStore;
import org.apache.http.impl.nio.client.CloseableHttpAsyncClient;
import org.apache.http.impl.nio.client.HttpAsyncClients;
import org.apache.http.impl.nio.conn.PoolingNHttpClientConnectionManager;
import org.apache.http.impl.nio.reactor.DefaultConnectingIOReactor;
import org.apache.http.impl.nio.reactor.IOReactorConfig;
import org.apache.http.nio.NHttpClientConnection;
import org.apache.http.nio.client.methods.HttpAsyncMethods;
import org.apache.http.nio.protocol.BasicAsyncResponseConsumer;

/** HttpAsyncClient 4.1. */
public class Apache4Async implements Driver {
  private final Settings settings;
  private final CloseableHttpAsyncClient client;

  public Apache4Async(Settings settings) throws IOException {
    this(
        settings,
        HttpAsyncClients.custom()
            .setConnectionManager(pool(settings))
            .setDefaultCredentialsProvider(Apache4.credentials())
            .build());
  }

  Apache4Async(Settings settings, CloseableHttpAsyncClient client) {
    this.settings = settings;
    this.client = client;
    client.start();
  }

  @Override
  public void call(Order order, Reply reply) {
    HttpRequestBase request = Apache4.request(order);
    request.setConfig(Apache4Builder.config(settings));
    BasicAsyncResponseConsumer consumer =
        new BasicAsyncResponseConsumer() {
          // The minimal client reports a failure to the consumer alone.
          @Override
          protected void releaseResources() {
            if (getException() != null) {
              reply.fail(getException());
            }
          }
        };
    Future<HttpResponse> future =
        client.execute(HttpAsyncMethods.create(request), consumer, new Callback(reply));
    reply.onCancel(() -> future.cancel(true));
  }

  private static PoolingNHttpClientConnectionManager pool(Settings settings) throws IOException {
    PoolingNHttpClientConnectionManager pool =
        new PoolingNHttpClientConnectionManager(
            new DefaultConnectingIOReactor(IOReactorConfig.custom().setIoThreadCount(1).build()));
    pool.setDefaultMaxPerRoute(settings.connections);
    return pool;
  }

  private static final class Callback implements FutureCallback<HttpResponse> {
    private final Reply reply;

    Callback(Reply reply) {
      this.reply = reply;
    }

    @Override
    public void completed(HttpResponse response) {
      try {
        Apache4.answer(reply, response);
      } catch (IOException e) {
        reply.fail(e);
      }
    }

    @Override
    public void failed(Exception e) {
      reply.fail(e);
    }

    @Override
    public void cancelled() {
      reply.fail(new CancellationException());
    }
  }

  /** Is halfway through cancelling its one call when a response that sets a cookie ends. */
  public static final class Quitting implements Driver {
    private final CompletableFuture<Future<?>> started = new CompletableFuture<>();
    private final CloseableHttpAsyncClient client;

    public Quitting(Settings settings) throws IOException {
      CompletableFuture<Void> connectionTaken = new CompletableFuture<>();
      PoolingNHttpClientConnectionManager pool =
          new PoolingNHttpClientConnectionManager(new DefaultConnectingIOReactor()) {
            @Override
            public void releaseConnection(
                NHttpClientConnection taken, Object state, long keep, TimeUnit unit) {
              connectionTaken.complete(null);
              LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(300));
              super.releaseConnection(taken, state, keep, unit);
            }
          };
      BasicCookieStore cookies =
          new BasicCookieStore() {
            @Override
            public void addCookie(Cookie cookie) {
              new Thread(() -> started.join().cancel(true)).start();
              connectionTaken.join();
            }
          };
      client =
          HttpAsyncClients.custom()
              .setConnectionManager(pool)
              .setDefaultCookieStore(cookies)
              .build();
      client.start();
    }

    @Override
    public void call(Order order, Reply reply) {
      started.complete(client.execute(Apache4.request(order), new Callback(reply)));
    }
  }

  /** HttpAsyncClients.createMinimal. */
  public static final class Minimal extends Apache4Async {
    public Minimal(Settings settings) throws IOException {
      super(settings, HttpAsyncClients.createMinimal(pool(settings)));
    }
  }
}
