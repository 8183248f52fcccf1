package dev.ratelimit.client.urlconnection;

import dev.ratelimit.client.Interceptor;
import dev.ratelimit.client.Invocation;
import dev.ratelimit.engine.Call;
import dev.ratelimit.rule.Request;
import java.net.HttpURLConnection;
import java.net.URL;
import org.jspecify.annotations.Nullable;

/** The interceptors of the JDK's connection class. */
final class Hooks {
  private Hooks() {}

  /** {@code writeRequests()}, which puts each request on the wire. */
  static final class Write implements Interceptor {
    @Override
    public @Nullable Object intercept(Invocation invocation) throws Throwable {
      HttpURLConnection connection = (HttpURLConnection) invocation.self();
      URL url = connection.getURL();
      Request request =
          new Request(
              connection.getRequestMethod(),
              url.getProtocol(),
              url.getHost(),
              url.getPort(),
              url.getPath(),
              url.getQuery(),
              connection::getRequestProperty);
      Call call = invocation.gate().open(request, null);
      if (call == null) {
        return UNTOUCHED;
      }
      call.await();
      try {
        return invocation.proceed();
      } finally {
        call.failed(true);
      }
    }
  }
}
