package dev.ratelimit.it.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** Answers two requests in any half second, and any more with a 429. */
final class LimitedServer implements AutoCloseable {
  static final int LIMIT = 2;
  static final Duration WINDOW = Duration.ofMillis(500);

  final List<Headers> requests = new CopyOnWriteArrayList<>();
  final AtomicInteger refused = new AtomicInteger();

  /** So many of the next requests get a 429 although they are within the limit. */
  final AtomicInteger spurious = new AtomicInteger();

  /** From path to body, or to null for a 404. */
  volatile UnaryOperator<String> content = path -> "content of " + path;

  volatile boolean limited = true;

  private final List<Long> served = new ArrayList<>();
  private final HttpServer server;

  LimitedServer() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::answer);
    server.start();
  }

  int port() {
    return server.getAddress().getPort();
  }

  String url() {
    return "http://127.0.0.1:" + port() + "/api";
  }

  private synchronized void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      requests.add(exchange.getRequestHeaders());
      long now = System.nanoTime();
      served.removeIf(then -> now - then >= WINDOW.toNanos());
      if (limited && served.size() >= LIMIT) {
        refused.incrementAndGet();
        exchange.sendResponseHeaders(429, -1);
        return;
      }
      served.add(now);
      String body = content.apply(exchange.getRequestURI().getPath());
      int status = spurious.getAndDecrement() > 0 ? 429 : body == null ? 404 : 200;
      // Headers and body are two writes, which on a kept connection wait 40 ms for an ACK.
      exchange.getResponseHeaders().set("Connection", limited ? "keep-alive" : "close");
      byte[] bytes = String.valueOf(body).getBytes(UTF_8);
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
