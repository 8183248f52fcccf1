package dev.ratelimit.it.operating;

import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.atomic.AtomicBoolean;
import mockwebserver3.Dispatcher;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import mockwebserver3.RecordedRequest;

/** A loopback server whose answer depends on the last part of the path. */
final class Api implements AutoCloseable {
  private final MockWebServer server = new MockWebServer();
  private final AtomicBoolean refusedOnce = new AtomicBoolean();

  Api() throws IOException {
    server.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) {
            return answer(request.getUrl().encodedPath()).build();
          }
        });
    server.start(InetAddress.getByName("127.0.0.1"), 0);
  }

  private MockResponse.Builder answer(String path) {
    MockResponse.Builder response = new MockResponse.Builder();
    if (path.endsWith("/reports")) {
      return response.code(429).addHeader("Retry-After", 600);
    }
    if (path.endsWith("/flaky") && !refusedOnce.getAndSet(true)) {
      return response.code(429).addHeader("Retry-After", 1);
    }
    if (path.contains("/invoices/")) {
      return response
          .addHeader("X-RateLimit-Limit", 25)
          .addHeader("X-RateLimit-Remaining", 7)
          .addHeader("X-RateLimit-Reset", 299);
    }
    return response;
  }

  String url(String path) {
    return "http://127.0.0.1:" + port() + path;
  }

  int port() {
    return server.getPort();
  }

  int requests() {
    return server.getRequestCount();
  }

  @Override
  public void close() {
    server.close();
  }
}
