package app.contract;

import java.io.IOException;
import java.net.URI;
import org.apache.http.Header;
import org.apache.http.HttpEntity;
import org.apache.http.HttpHost;
import org.apache.http.HttpResponse;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.UsernamePasswordCredentials;
import org.apache.http.client.CredentialsProvider;
import org.apache.http.client.HttpClient;
import org.apache.http.client.methods.HttpEntityEnclosingRequestBase;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.client.methods.HttpHead;
import org.apache.http.client.methods.HttpPost;
import org.apache.http.client.methods.HttpPut;
import org.apache.http.client.methods.HttpRequestBase;
import org.apache.http.entity.ByteArrayEntity;
import org.apache.http.entity.InputStreamEntity;
import org.apache.http.impl.client.BasicCredentialsProvider;

/** What the drivers of Apache HttpClient 4 share. It uses nothing newer than 4.1. */
abstract class Apache4 implements Driver {
  private final HttpClient client;

  Apache4(HttpClient client) {
    this.client = client;
  }

  @Override
  public void call(Order order, Reply reply) throws IOException {
    HttpRequestBase request = request(order);
    configure(request);
    reply.onCancel(() -> request.abort());
    answer(reply, client.execute(request));
  }

  void configure(HttpRequestBase request) {}

  static HttpRequestBase request(Order order) {
    HttpRequestBase request;
    if (order.body == null) {
      request = order.method.equals("HEAD") ? new HttpHead() : new HttpGet();
    } else {
      HttpEntityEnclosingRequestBase write =
          order.method.equals("PUT") ? new HttpPut() : new HttpPost();
      write.setEntity(
          order.oneShot
              ? new InputStreamEntity(order.bodyStream(), -1)
              : new ByteArrayEntity(order.body));
      request = write;
    }
    request.setURI(URI.create(order.url));
    order.headers.forEach((name, value) -> request.addHeader(name, value));
    return request;
  }

  static void answer(Reply reply, HttpResponse response) throws IOException {
    Header header = response.getFirstHeader(Reply.HEADER);
    HttpEntity entity = response.getEntity();
    reply.answer(
        response.getStatusLine().getStatusCode(),
        header == null ? null : header.getValue(),
        entity == null ? null : entity.getContent());
  }

  static HttpHost proxy(Settings settings) {
    return settings.proxyPort == 0 ? null : new HttpHost(Settings.PROXY_HOST, settings.proxyPort);
  }

  static CredentialsProvider credentials() {
    CredentialsProvider credentials = new BasicCredentialsProvider();
    credentials.setCredentials(
        AuthScope.ANY, new UsernamePasswordCredentials(Settings.USER, Settings.PASSWORD));
    return credentials;
  }
}
