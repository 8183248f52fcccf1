package dev.ratelimit.soak;

import app.contract.SoakCall;
import app.contract.SoakCall.Fate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A loopback server that deals each call its {@link Fate}, and logs every whole request. */
final class RoughServer implements AutoCloseable {
  /**
   * A request as it arrived.
   *
   * @param acted false if it was refused with a 429
   */
  record Arrival(long nanos, boolean acted, boolean intact) {}

  /** An endless body does end after this, so that a client which reads on fails the test. */
  private static final int ENDLESS_MILLIS = 20_000;

  private static final List<String> ABSURD =
      List.of(
          "Retry-After: 99999999999999999999999",
          "Retry-After: -5",
          "Retry-After: NaN",
          "Retry-After: Fri, 31 Dec 9999 23:59:59 GMT",
          "Retry-After: 1\r\nRetry-After: 0\r\nDate: yesterday",
          "X-RateLimit-Limit: 0\r\nX-RateLimit-Remaining: -9223372036854775808",
          "X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset: 9223372036854775807",
          "X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset: 1e308",
          "X-RateLimit-Limit: 9223372036854775807\r\nX-RateLimit-Remaining: 9223372036854775807"
              + "\r\nX-RateLimit-Reset: 1",
          "RateLimit: \"a\";r=0;t=-1, \"\r\nRateLimit-Policy: \"a\";q=1;w=0",
          "RateLimit: " + "a;r=1;t=1,".repeat(400),
          "X-RateLimit-Remaining: \u00ff\u00fe\r\nX-RateLimit-Reset:");

  final Map<Long, List<Arrival>> log = new ConcurrentHashMap<>();

  /** The calls whose endless body was read for as long as it lasted. */
  final List<SoakCall> readForEver = new CopyOnWriteArrayList<>();

  private final ServerSocket listener =
      new ServerSocket(0, 500, InetAddress.getByName("127.0.0.1"));
  private final ExecutorService threads = Executors.newCachedThreadPool();

  RoughServer() throws IOException {
    threads.submit(this::accept);
  }

  String origin() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  private Void accept() throws IOException {
    while (true) {
      Socket socket = listener.accept();
      threads.submit(() -> serve(socket));
    }
  }

  /** Ends with the exception of a closed connection. */
  private Void serve(Socket socket) throws IOException, InterruptedException {
    try (socket) {
      Wire wire = new Wire(socket);
      while (true) {
        Wire.Request request = wire.read();
        SoakCall call = new SoakCall(Long.parseLong(request.path().split("/")[2]));
        List<Arrival> seen = log.computeIfAbsent(call.id, id -> new CopyOnWriteArrayList<>());
        Fate fate = seen.isEmpty() || call.fate == Fate.REFUSED ? call.fate : Fate.SERVED;
        boolean intact = Arrays.equals(request.body(), call.body());
        seen.add(new Arrival(System.nanoTime(), acts(fate), intact));
        answer(wire, call, fate, call.id + "/" + seen.size());
      }
    }
  }

  private static boolean acts(Fate fate) {
    return switch (fate) {
      case THROTTLED, REFUSED, ENDLESS_BODY, TRICKLING_BODY, ABSURD_THROTTLING -> false;
      default -> true;
    };
  }

  private void answer(Wire wire, SoakCall call, Fate fate, String mark)
      throws IOException, InterruptedException {
    String absurd = ABSURD.get((int) (call.id % ABSURD.size()));
    switch (fate) {
      case SERVED -> wire.write(response(200, "Server: rough", mark));
      case THROTTLED -> wire.write(response(429, "Retry-After: " + call.id % 2, mark));
      case REFUSED -> wire.write(response(429, "Server: rough", mark));
      case UNAVAILABLE -> wire.write(response(503, "Retry-After: 1", mark));
      case ABSURD_HEADERS -> wire.write(response(200, absurd, mark));
      case ABSURD_THROTTLING -> wire.write(response(429, absurd, mark));
      case ENDLESS_BODY -> pour(wire, call, mark, 4096, 20);
      case TRICKLING_BODY -> pour(wire, call, mark, 1, 100);
      case STALLED -> wire.stall(5000);
      case RESET -> wire.reset();
      case RESET_IN_BODY -> {
        wire.write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nff\r\nhalf");
        wire.reset();
      }
    }
  }

  private static String response(int status, String headers, String mark) {
    return "HTTP/1.1 %d X\r\n%s\r\nX-Reply: %s\r\nContent-Length: %d\r\n\r\n%3$s"
        .formatted(status, headers, mark, mark.length());
  }

  private void pour(Wire wire, SoakCall call, String mark, int bytes, int everyMillis)
      throws IOException, InterruptedException {
    wire.write("HTTP/1.1 429 X\r\nX-Reply: " + mark + "\r\nTransfer-Encoding: chunked\r\n\r\n");
    String chunk = Integer.toHexString(bytes) + "\r\n" + "x".repeat(bytes) + "\r\n";
    for (int millis = 0; millis < ENDLESS_MILLIS; millis += everyMillis) {
      wire.write(chunk);
      Thread.sleep(everyMillis);
    }
    readForEver.add(call);
    wire.reset();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
