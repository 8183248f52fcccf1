package app.contract;

import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import org.apache.hc.client5.http.async.methods.SimpleHttpResponse;
import org.apache.hc.client5.http.async.methods.SimpleResponseConsumer;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClientBuilder;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.client5.http.nio.AsyncClientConnectionManager;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.apache.hc.core5.http.nio.StreamChannel;
import org.apache.hc.core5.http.nio.entity.AbstractBinAsyncEntityProducer;
import org.apache.hc.core5.http.nio.entity.BasicAsyncEntityProducer;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;
import org.apache.hc.core5.http2.HttpVersionPolicy;
import org.apache.hc.core5.http2.config.H2Config;
import org.apache.hc.core5.reactor.IOReactorConfig;

/** The asynchronous client of Apache HttpClient 5. It uses nothing newer than 5.0. */
@SuppressWarnings("deprecation")
public class Apache5Async implements Driver {
  private static final IOReactorConfig REACTOR =
      IOReactorConfig.custom().setIoThreadCount(1).build();

  private final Settings settings;
  private final CloseableHttpAsyncClient client;

  public Apache5Async(Settings settings) {
    this(
        settings,
        settings.http2
            ? HttpAsyncClients.customHttp2().setIOReactorConfig(REACTOR).build()
            : builder(settings).build());
  }

  Apache5Async(Settings settings, CloseableHttpAsyncClient client) {
    this.settings = settings;
    this.client = client;
    client.start();
  }

  @Override
  public void call(Order order, Reply reply) {
    HttpRequest request = new BasicHttpRequest(order.method, URI.create(order.url));
    HttpClientContext context = HttpClientContext.create();
    addHeaders(order, request, context);
    context.setRequestConfig(Apache5.config(settings));
    Future<SimpleHttpResponse> future =
        client.execute(
            new BasicRequestProducer(request, body(order)),
            SimpleResponseConsumer.create(),
            context,
            new Callback(reply));
    reply.onCancel(() -> future.cancel(true));
  }

  void addHeaders(Order order, HttpRequest request, HttpClientContext context) {
    order.headers.forEach(request::addHeader);
  }

  private static HttpAsyncClientBuilder builder(Settings settings) {
    return HttpAsyncClients.custom()
        .setIOReactorConfig(REACTOR)
        .setConnectionManager(pool(settings))
        .setDefaultCredentialsProvider(Apache5.credentials());
  }

  private static AsyncEntityProducer body(Order order) {
    if (order.body == null) {
      return null;
    }
    return order.oneShot ? new OneShot(order.body) : new BasicAsyncEntityProducer(order.body);
  }

  private static AsyncClientConnectionManager pool(Settings settings) {
    return PoolingAsyncClientConnectionManagerBuilder.create()
        .setMaxConnPerRoute(settings.connections)
        .build();
  }

  static final class Callback implements FutureCallback<SimpleHttpResponse> {
    private final Reply reply;

    Callback(Reply reply) {
      this.reply = reply;
    }

    @Override
    public void completed(SimpleHttpResponse response) {
      reply.answer(response.getCode(), Apache5.header(response), response.getBodyBytes());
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

  private static final class OneShot extends AbstractBinAsyncEntityProducer {
    private final ByteBuffer bytes;

    OneShot(byte[] body) {
      super(0, null);
      bytes = ByteBuffer.wrap(body);
    }

    @Override
    protected int availableData() {
      return Integer.MAX_VALUE;
    }

    @Override
    protected void produceData(StreamChannel<ByteBuffer> channel) throws IOException {
      channel.write(bytes);
      if (!bytes.hasRemaining()) {
        channel.endStream();
      }
    }

    @Override
    public boolean isRepeatable() {
      return false;
    }

    @Override
    public void failed(Exception cause) {}
  }

  /** With a request interceptor that adds the headers. */
  public static final class Intercepted extends Apache5Async {
    public Intercepted(Settings settings) {
      super(
          settings,
          builder(settings)
              .setVersionPolicy(
                  settings.http2 ? HttpVersionPolicy.FORCE_HTTP_2 : HttpVersionPolicy.FORCE_HTTP_1)
              .addRequestInterceptorFirst(Apache5.ADD_HEADERS)
              .build());
    }

    @Override
    void addHeaders(Order order, HttpRequest request, HttpClientContext context) {
      context.setAttribute("order", order);
    }
  }

  /** HttpAsyncClients.createMinimal and createHttp2Minimal. */
  public static final class Minimal extends Apache5Async {
    public Minimal(Settings settings) {
      super(
          settings,
          settings.http2
              ? HttpAsyncClients.createHttp2Minimal(H2Config.DEFAULT, REACTOR)
              : HttpAsyncClients.createMinimal(
                  HttpVersionPolicy.NEGOTIATE,
                  H2Config.DEFAULT,
                  Http1Config.DEFAULT,
                  REACTOR,
                  pool(settings)));
    }
  }
}
