package app.contract;

import org.apache.http.client.HttpClient;
import org.apache.http.client.config.RequestConfig;
import org.apache.http.client.methods.HttpRequestBase;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.impl.conn.PoolingHttpClientConnectionManager;

/** The client that HttpClientBuilder makes. */
public class Apache4Builder extends Apache4 {
  private final Settings settings;

  public Apache4Builder(Settings settings) {
    this(
        settings,
        HttpClients.custom()
            .setConnectionManager(pool(settings))
            .setDefaultCredentialsProvider(credentials())
            .build());
  }

  Apache4Builder(Settings settings, HttpClient client) {
    super(client);
    this.settings = settings;
  }

  @Override
  void configure(HttpRequestBase request) {
    request.setConfig(config(settings));
  }

  static RequestConfig config(Settings settings) {
    return RequestConfig.custom()
        .setConnectTimeout(settings.timeoutMillis)
        .setSocketTimeout(settings.timeoutMillis)
        .setProxy(proxy(settings))
        .build();
  }

  private static PoolingHttpClientConnectionManager pool(Settings settings) {
    PoolingHttpClientConnectionManager pool = new PoolingHttpClientConnectionManager();
    pool.setDefaultMaxPerRoute(settings.connections);
    return pool;
  }

  /** HttpClients.createMinimal. */
  public static final class Minimal extends Apache4Builder {
    public Minimal(Settings settings) {
      super(settings, HttpClients.createMinimal(pool(settings)));
    }
  }
}
