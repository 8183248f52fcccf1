package app.contract;

import java.io.IOException;
import java.net.URI;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.CredentialsProvider;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.io.HttpClientConnectionManager;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpRequestInterceptor;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.InputStreamEntity;
import org.apache.hc.core5.util.Timeout;

/** The classic client of Apache HttpClient 5. It uses nothing newer than 5.0. */
@SuppressWarnings("deprecation")
public class Apache5 implements Driver {
  static final HttpRequestInterceptor ADD_HEADERS =
      (request, body, context) ->
          ((Order) context.getAttribute("order")).headers.forEach(request::setHeader);

  private final Settings settings;
  private final CloseableHttpClient client;

  public Apache5(Settings settings) {
    this(settings, builder(settings).build());
  }

  Apache5(Settings settings, CloseableHttpClient client) {
    this.settings = settings;
    this.client = client;
  }

  @Override
  public void call(Order order, Reply reply) throws IOException {
    HttpUriRequestBase request = new HttpUriRequestBase(order.method, URI.create(order.url));
    request.setConfig(config(settings));
    HttpClientContext context = HttpClientContext.create();
    addHeaders(order, request, context);
    if (order.body != null) {
      request.setEntity(
          order.oneShot
              ? new InputStreamEntity(order.bodyStream(), null)
              : new ByteArrayEntity(order.body, null));
    }
    reply.onCancel(request::abort);
    try (ClassicHttpResponse response = client.execute(request, context)) {
      HttpEntity entity = response.getEntity();
      reply.answer(
          response.getCode(), header(response), entity == null ? null : entity.getContent());
    }
  }

  void addHeaders(Order order, HttpRequest request, HttpClientContext context) {
    order.headers.forEach(request::addHeader);
  }

  static String header(HttpResponse response) {
    Header header = response.getFirstHeader(Reply.HEADER);
    return header == null ? null : header.getValue();
  }

  static RequestConfig config(Settings settings) {
    return RequestConfig.custom()
        .setConnectTimeout(Timeout.ofMilliseconds(settings.timeoutMillis))
        .setResponseTimeout(Timeout.ofMilliseconds(settings.timeoutMillis))
        .setProxy(
            settings.proxyPort == 0 ? null : new HttpHost(Settings.PROXY_HOST, settings.proxyPort))
        .build();
  }

  static CredentialsProvider credentials() {
    BasicCredentialsProvider credentials = new BasicCredentialsProvider();
    credentials.setCredentials(
        new AuthScope(null, -1),
        new UsernamePasswordCredentials(Settings.USER, Settings.PASSWORD.toCharArray()));
    return credentials;
  }

  private static HttpClientBuilder builder(Settings settings) {
    return HttpClients.custom()
        .setConnectionManager(pool(settings))
        .setDefaultCredentialsProvider(credentials());
  }

  private static HttpClientConnectionManager pool(Settings settings) {
    return PoolingHttpClientConnectionManagerBuilder.create()
        .setMaxConnPerRoute(settings.connections)
        .build();
  }

  /** With a request interceptor that adds the headers. */
  public static final class Intercepted extends Apache5 {
    public Intercepted(Settings settings) {
      super(settings, builder(settings).addRequestInterceptorFirst(ADD_HEADERS).build());
    }

    @Override
    void addHeaders(Order order, HttpRequest request, HttpClientContext context) {
      context.setAttribute("order", order);
    }
  }

  /** HttpClients.createMinimal. */
  public static final class Minimal extends Apache5 {
    public Minimal(Settings settings) {
      super(settings, HttpClients.createMinimal(pool(settings)));
    }
  }
}
