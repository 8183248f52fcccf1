package app.contract;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.httpclient.ChunkedOutputStream;
import org.apache.commons.httpclient.Header;
import org.apache.commons.httpclient.HttpClient;
import org.apache.commons.httpclient.HttpConnection;
import org.apache.commons.httpclient.HttpMethod;
import org.apache.commons.httpclient.HttpMethodBase;
import org.apache.commons.httpclient.HttpState;
import org.apache.commons.httpclient.MultiThreadedHttpConnectionManager;
import org.apache.commons.httpclient.UsernamePasswordCredentials;
import org.apache.commons.httpclient.auth.AuthScope;
import org.apache.commons.httpclient.methods.ByteArrayRequestEntity;
import org.apache.commons.httpclient.methods.EntityEnclosingMethod;
import org.apache.commons.httpclient.methods.GetMethod;
import org.apache.commons.httpclient.methods.HeadMethod;
import org.apache.commons.httpclient.methods.InputStreamRequestEntity;
import org.apache.commons.httpclient.methods.PostMethod;
import org.apache.commons.httpclient.methods.PutMethod;

/** Commons HttpClient 3. */
public class Commons implements Driver {
  private final HttpClient client;

  public Commons(Settings settings) {
    MultiThreadedHttpConnectionManager pool = new MultiThreadedHttpConnectionManager();
    pool.getParams().setDefaultMaxConnectionsPerHost(settings.connections);
    pool.getParams().setConnectionTimeout(settings.timeoutMillis);
    pool.getParams().setSoTimeout(settings.timeoutMillis);
    client = new HttpClient(pool);
    client
        .getState()
        .setCredentials(
            AuthScope.ANY, new UsernamePasswordCredentials(Settings.USER, Settings.PASSWORD));
    if (settings.proxyPort != 0) {
      client.getHostConfiguration().setProxy(Settings.PROXY_HOST, settings.proxyPort);
    }
  }

  @Override
  public void call(Order order, Reply reply) throws IOException {
    HttpMethod method = method(order);
    order.headers.forEach(method::addRequestHeader);
    reply.onCancel(method::abort);
    try {
      int status = client.executeMethod(method);
      Header header = method.getResponseHeader(Reply.HEADER);
      reply.answer(
          status, header == null ? null : header.getValue(), method.getResponseBodyAsStream());
    } finally {
      method.releaseConnection();
    }
  }

  HttpMethod method(Order order) {
    if (order.body == null) {
      return order.method.equals("HEAD") ? new HeadMethod(order.url) : new GetMethod(order.url);
    }
    EntityEnclosingMethod write =
        order.method.equals("PUT") ? new PutMethod(order.url) : new PostMethod(order.url);
    write.setRequestEntity(
        order.oneShot
            ? new InputStreamRequestEntity(order.bodyStream(), -1)
            : new ByteArrayRequestEntity(order.body));
    return write;
  }

  /** With a method of its own, which writes a body that can be read only once. */
  public static final class OwnMethod extends Commons {
    public OwnMethod(Settings settings) {
      super(settings);
    }

    @Override
    HttpMethod method(Order order) {
      InputStream once = order.bodyStream();
      HttpMethod method =
          new HttpMethodBase(order.url) {
            @Override
            public String getName() {
              return order.method;
            }

            @Override
            protected boolean writeRequestBody(HttpState state, HttpConnection connection)
                throws IOException {
              ChunkedOutputStream out =
                  new ChunkedOutputStream(connection.getRequestOutputStream());
              Reply.copy(once, out);
              out.finish();
              return true;
            }
          };
      method.addRequestHeader("Transfer-Encoding", "chunked");
      return method;
    }
  }
}
