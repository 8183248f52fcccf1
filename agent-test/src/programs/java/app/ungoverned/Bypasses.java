package app.ungoverned;

import java.util.Collections;
import org.apache.hc.client5.http.impl.async.MinimalHttpAsyncClient;
import org.apache.http.HttpHost;
import org.apache.http.impl.nio.client.CloseableHttpPipeliningClient;
import org.apache.http.impl.nio.client.HttpAsyncClients;
import org.apache.http.message.BasicHttpRequest;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/** Pipelines a request, leases an endpoint and opens a WebSocket, twice, at the given origin. */
public final class Bypasses {
  private Bypasses() {}

  public static void main(String[] arguments) throws Exception {
    try (CloseableHttpPipeliningClient pipelining = HttpAsyncClients.createPipelining();
        MinimalHttpAsyncClient leasing =
            org.apache.hc.client5.http.impl.async.HttpAsyncClients.createMinimal()) {
      pipelining.start();
      leasing.start();
      for (int i = 0; i < 2; i++) {
        pipelining
            .execute(
                HttpHost.create(arguments[0]),
                Collections.singletonList(new BasicHttpRequest("GET", "/item")),
                null)
            .get();
        leasing
            .lease(org.apache.hc.core5.http.HttpHost.create(arguments[0]), null)
            .get()
            .releaseAndDiscard();
        HttpClient.create()
            .websocket()
            .uri(arguments[0].replace("http", "ws"))
            .connect()
            .onErrorResume(refused -> Mono.empty())
            .block();
      }
    }
  }
}
