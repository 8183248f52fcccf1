package app.hosts;

import java.io.IOException;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClients;

/** {@link Fetch} with a client that the application brings along. */
public final class ApacheFetch {
  private ApacheFetch() {}

  public static String statuses(String url) throws IOException {
    StringBuilder statuses = new StringBuilder();
    try (CloseableHttpClient client = HttpClients.createDefault()) {
      for (int i = 0; i < Fetch.CALLS; i++) {
        int status = client.execute(new HttpGet(url), r -> r.getStatusLine().getStatusCode());
        statuses.append(status).append(' ');
      }
    }
    return statuses.toString().trim();
  }
}
