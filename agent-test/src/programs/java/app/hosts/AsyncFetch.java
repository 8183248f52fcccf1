package app.hosts;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** {@link Fetch} with java.net.http, all calls at once. */
public final class AsyncFetch {
  private AsyncFetch() {}

  public static void main(String[] arguments) {
    System.out.println(statuses(arguments[0]));
  }

  public static String statuses(String url) {
    HttpClient client = HttpClient.newHttpClient();
    List<CompletableFuture<Integer>> calls = new ArrayList<>();
    for (int i = 0; i < Fetch.CALLS; i++) {
      calls.add(status(client, url));
    }
    return calls.stream().map(call -> call.join().toString()).collect(Collectors.joining(" "));
  }

  static CompletableFuture<Integer> status(HttpClient client, String url) {
    HttpRequest request = HttpRequest.newBuilder(URI.create(url)).build();
    return client.sendAsync(request, BodyHandlers.discarding()).thenApply(HttpResponse::statusCode);
  }
}
