package app.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;

/** Takes the outcome of a call from a driver to the test. */
public final class Reply {
  /** The response header that drivers report. */
  public static final String HEADER = "X-Reply";

  private final long id;
  private final boolean many;
  private final AtomicInteger awaited;
  final CompletableFuture<Runnable> canceller = new CompletableFuture<>();

  Reply(Order order) {
    id = order.id;
    many = order.count > 1;
    awaited = new AtomicInteger(order.count);
  }

  /** Names the client's way to cancel this call. */
  void onCancel(Runnable cancel) {
    canceller.complete(cancel);
  }

  void answer(int status, String header, InputStream body) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    if (body != null) {
      try (InputStream closed = body) {
        copy(closed, bytes);
      }
    }
    answer(status, header, bytes.toByteArray());
  }

  void answer(int status, String header, byte[] body) {
    if (awaited.decrementAndGet() <= 0) {
      Event event = new Event();
      event.peakThreads = many ? ManagementFactory.getThreadMXBean().getPeakThreadCount() : 0;
      event.status = status;
      event.header = header;
      event.body = body == null ? "" : new String(body, UTF_8);
      end(event);
    }
  }

  void fail(Throwable wrapped) {
    Throwable failure = wrapped instanceof CompletionException ? wrapped.getCause() : wrapped;
    Event event = new Event();
    for (Class<?> type = failure.getClass(); type != null; type = type.getSuperclass()) {
      event.failure.add(type.getName());
    }
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    event.stackTrace = trace.toString();
    end(event);
  }

  void kept(long calls) {
    Event event = new Event();
    event.keptCalls = calls;
    end(event);
  }

  void returned() {
    send(new Event());
  }

  /** Java 8 has no {@code transferTo}. */
  static void copy(InputStream in, OutputStream out) throws IOException {
    byte[] buffer = new byte[8192];
    for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
      out.write(buffer, 0, length);
    }
  }

  private void end(Event event) {
    event.ended = true;
    send(event);
  }

  private void send(Event event) {
    event.id = id;
    System.out.println(Lines.write(event));
  }
}
