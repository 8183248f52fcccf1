package app.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.management.ObjectName;
import org.apache.http.client.methods.CloseableHttpResponse;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClients;

/**
 * One of several copies of a service. For each line {@code COUNT URL} it makes so many calls, up to
 * eight at a time, and prints how they ended. For {@code store} it prints what JMX says of that.
 */
public final class Replica {
  private static final String CREDENTIAL = "Bearer planted-token";
  private static final ExecutorService THREADS = Executors.newFixedThreadPool(8);

  private Replica() {}

  interface Client {
    Future<Integer> get(String url);
  }

  public static void main(String[] arguments) throws Exception {
    Client client =
        arguments[0].equals("apache")
            ? new Apache()
            : arguments[0].equals("async") ? new Async() : new UrlConnection();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ");
      System.out.println(
          words.length == 1 ? store() : call(client, Integer.parseInt(words[0]), words[1]));
    }
    THREADS.shutdown();
  }

  private static Object store() throws Exception {
    ObjectName agent = new ObjectName("ratelimit:type=Agent");
    while (!ManagementFactory.getPlatformMBeanServer().isRegistered(agent)) {
      Thread.sleep(20);
    }
    return ManagementFactory.getPlatformMBeanServer().getAttribute(agent, "Store");
  }

  private static Map<String, Integer> call(Client client, int count, String url) {
    List<Future<Integer>> calls = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      calls.add(client.get(url));
    }
    Map<String, Integer> outcomes = new TreeMap<>();
    for (Future<Integer> call : calls) {
      String outcome;
      try {
        outcome = call.get().toString();
      } catch (Exception e) {
        outcome = e.toString().contains("maxWait") ? "held" : e.toString();
      }
      outcomes.merge(outcome, 1, Integer::sum);
    }
    return outcomes;
  }

  private static final class UrlConnection implements Client {
    @Override
    public Future<Integer> get(String url) {
      return THREADS.submit(
          () -> {
            HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection();
            connection.setRequestProperty("Authorization", CREDENTIAL);
            return connection.getResponseCode();
          });
    }
  }

  private static final class Async implements Client {
    private final HttpClient client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Override
    public CompletableFuture<Integer> get(String url) {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(url)).header("Authorization", CREDENTIAL).build();
      return client
          .sendAsync(request, HttpResponse.BodyHandlers.discarding())
          .thenApply(HttpResponse::statusCode);
    }
  }

  private static final class Apache implements Client {
    private final CloseableHttpClient client = HttpClients.custom().setMaxConnPerRoute(8).build();

    @Override
    public Future<Integer> get(String url) {
      HttpGet request = new HttpGet(url);
      request.setHeader("Authorization", CREDENTIAL);
      Callable<Integer> call =
          () -> {
            try (CloseableHttpResponse response = client.execute(request)) {
              return response.getStatusLine().getStatusCode();
            }
          };
      return THREADS.submit(call);
    }
  }
}
