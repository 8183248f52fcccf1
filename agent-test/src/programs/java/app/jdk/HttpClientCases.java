package app.jdk;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.WebSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;

/** Ways to use java.net.http that other clients have no match for. */
public final class HttpClientCases {
  private static final byte[] BODY = "payload".getBytes(StandardCharsets.UTF_8);

  private final HttpClient client = builder().build();

  public static void main(String[] arguments) throws Exception {
    Cases.serve(new HttpClientCases());
  }

  private static HttpClient.Builder builder() {
    return HttpClient.newBuilder()
        .followRedirects(HttpClient.Redirect.ALWAYS)
        .cookieHandler(new CookieManager())
        .authenticator(new UrlConnectionCases.Login());
  }

  private static HttpRequest.Builder to(String url) {
    return HttpRequest.newBuilder(URI.create(url));
  }

  private static String outcome(HttpClient client, HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response = client.send(request.build(), BodyHandlers.ofString());
    return (response.statusCode() + " " + response.body()).trim();
  }

  private static BodyPublisher oneShot() {
    InputStream once = new ByteArrayInputStream(BODY);
    return BodyPublishers.ofInputStream(() -> once);
  }

  public String get(String url) throws Exception {
    return outcome(client, to(url));
  }

  public String buffered(String url) throws Exception {
    return outcome(client, to(url).POST(BodyPublishers.ofByteArray(BODY)));
  }

  public String chunked(String url) throws Exception {
    return outcome(client, to(url).POST(oneShot()));
  }

  public String fixedLength(String url) throws Exception {
    return outcome(client, to(url).POST(BodyPublishers.fromPublisher(oneShot(), BODY.length)));
  }

  public String expecting(String url) throws Exception {
    return outcome(client, to(url).expectContinue(true).POST(oneShot()));
  }

  public String largeFile(String url) throws Exception {
    Path file = Files.write(Files.createTempFile("upload", null), new byte[2_000_000]);
    try {
      return outcome(client, to(url).POST(BodyPublishers.ofFile(file)));
    } finally {
      Files.delete(file);
    }
  }

  public String proxiedOnce(String url) throws Exception {
    return outcome(builder().proxy(new OnceByProxy()).build(), to(url));
  }

  /** With a client that has no authenticator. */
  public String plain(String url) throws Exception {
    return outcome(HttpClient.newHttpClient(), to(url));
  }

  /** Sends a response's request once more. Each run of its body is the next digit. */
  public String sendOwnRequestAgain(String url) throws Exception {
    AtomicInteger digit = new AtomicInteger('1');
    BodyPublisher body =
        BodyPublishers.ofInputStream(
            () -> new ByteArrayInputStream(new byte[] {(byte) digit.getAndIncrement()}));
    HttpRequest sent = client.send(to(url).POST(body).build(), BodyHandlers.ofString()).request();
    return client.send(sent, BodyHandlers.ofString()).body();
  }

  public String impatient(String url) throws Exception {
    Duration limit = Duration.ofSeconds(2);
    return outcome(builder().connectTimeout(limit).build(), to(url).timeout(limit));
  }

  /** How often the body handler ran, and how many earlier responses the last one has. */
  public String history(String url) throws Exception {
    AtomicInteger handled = new AtomicInteger();
    HttpResponse<String> response =
        client.send(
            to(url).build(),
            head -> {
              handled.incrementAndGet();
              return BodyHandlers.ofString().apply(head);
            });
    StringBuilder statuses = new StringBuilder();
    for (HttpResponse<?> r = response; r != null; r = r.previousResponse().orElse(null)) {
      statuses.append(r.statusCode()).append(' ');
    }
    return statuses + "handled " + handled;
  }

  public String webSocket(String url) throws Exception {
    CompletableFuture<String> message = new CompletableFuture<>();
    WebSocket.Listener listener =
        new WebSocket.Listener() {
          @Override
          public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
            message.complete(text.toString());
            return null;
          }
        };
    URI uri = URI.create(url.replace("http:", "ws:"));
    WebSocket socket = client.newWebSocketBuilder().buildAsync(uri, listener).get();
    try {
      return message.get();
    } finally {
      socket.abort();
    }
  }
}
