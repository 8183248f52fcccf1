package dev.ratelimit.client.apache4;

import java.io.IOException;
import org.apache.http.HttpException;
import org.apache.http.HttpRequest;
import org.apache.http.auth.AuthState;
import org.apache.http.client.protocol.HttpClientContext;
import org.apache.http.impl.auth.HttpAuthenticator;
import org.apache.http.protocol.HttpContext;

/** HttpAsyncClient adds a CredentialsProvider's login only once it has a connection. */
final class Logins {
  private Logins() {}

  /** Adds it now, in the client's own way, and tells whether there was one. The client keeps it. */
  static boolean addTo(HttpRequest request, HttpContext context) {
    AuthState state = HttpClientContext.adapt(context).getTargetAuthState();
    if (state == null
        || (state.getAuthScheme() == null && state.getAuthOptions() == null)
        || request.containsHeader("Authorization")) {
      return false;
    }
    try {
      new HttpAuthenticator().generateAuthResponse(request, state, context);
    } catch (HttpException | IOException e) {
      return false; // the client meets the same failure, and reports it
    }
    return request.containsHeader("Authorization");
  }
}
