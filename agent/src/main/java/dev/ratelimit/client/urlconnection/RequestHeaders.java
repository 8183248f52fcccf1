package dev.ratelimit.client.urlconnection;

import static dev.ratelimit.client.urlconnection.Internals.JDK;

import dev.ratelimit.rule.Request;
import java.net.HttpURLConnection;
import org.jspecify.annotations.Nullable;

/** A request's headers. The public getter hides Authorization, and takes the connection's lock. */
final class RequestHeaders implements Request.Headers {
  private final Object all;
  private final Object setByApplication;

  RequestHeaders(HttpURLConnection connection) {
    all = JDK.requestHeaders.get(connection);
    setByApplication = JDK.userHeaders.get(connection);
  }

  @Override
  public @Nullable String first(String name) {
    // An Authenticator's credentials are there by now only after a challenge, not when they are
    // sent ahead of one. Showing them would split one user's calls between two quotas.
    if (name.equalsIgnoreCase("Authorization")
        && JDK.findHeader.call(setByApplication, name) == null) {
      return null;
    }
    return JDK.findHeader.call(all, name);
  }

  /** Whether this is a step of a handshake that authenticates the socket, not the request. */
  boolean authenticateSocket() {
    return isHandshake(JDK.findHeader.call(all, "Authorization"))
        || isHandshake(JDK.findHeader.call(all, "Proxy-Authorization"));
  }

  /** NTLM messages start with "NTLMSSP" and their type, and only type 3 answers a challenge. */
  private static boolean isHandshake(@Nullable String credentials) {
    return credentials != null && credentials.contains(" TlRMTVNTUAAD");
  }
}
