package app.contract;

import org.apache.http.client.HttpClient;
import org.apache.http.conn.params.ConnRouteParams;
import org.apache.http.impl.client.DefaultHttpClient;
import org.apache.http.impl.conn.tsccm.ThreadSafeClientConnManager;
import org.apache.http.params.HttpConnectionParams;

/** DefaultHttpClient. */
@SuppressWarnings("deprecation")
public final class Apache4Default extends Apache4 {
  public Apache4Default(Settings settings) {
    super(client(settings));
  }

  private static HttpClient client(Settings settings) {
    ThreadSafeClientConnManager pool = new ThreadSafeClientConnManager();
    pool.setDefaultMaxPerRoute(settings.connections);
    DefaultHttpClient client = new DefaultHttpClient(pool);
    client.setCredentialsProvider(credentials());
    HttpConnectionParams.setConnectionTimeout(client.getParams(), settings.timeoutMillis);
    HttpConnectionParams.setSoTimeout(client.getParams(), settings.timeoutMillis);
    ConnRouteParams.setDefaultProxy(client.getParams(), proxy(settings));
    return client;
  }
}
