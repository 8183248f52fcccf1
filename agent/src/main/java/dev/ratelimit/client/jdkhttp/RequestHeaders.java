package dev.ratelimit.client.jdkhttp;

import static dev.ratelimit.client.jdkhttp.Internals.JDK;

import dev.ratelimit.log.LaterJdk;
import dev.ratelimit.rule.Request;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The headers that the application set, and the Authorization that its Authenticator supplies. */
@LaterJdk
final class RequestHeaders implements Request.Headers {
  private final HttpClient client;
  private final HttpRequest request;

  RequestHeaders(HttpClient client, HttpRequest request) {
    this.client = client;
    this.request = request;
  }

  @Override
  public @Nullable String first(String name) {
    // firstValue would build a stream for each look.
    List<String> values = request.headers().allValues(name);
    String value = values.isEmpty() ? null : values.get(0);
    return value == null
            && name.equalsIgnoreCase("Authorization")
            && client.authenticator().isPresent()
        ? JDK.logins.authorization(client, request)
        : value;
  }
}
