package dev.ratelimit.instrument;

/** The hooks in the JDK's own clients. */
final class JdkClients {
  private JdkClients() {}

  static Client[] all() {
    return new Client[] {
      new Client("HttpURLConnection", "sun.net.www")
          .hook("protocol.http.HttpURLConnection", "urlconnection.Hooks$Write", "writeRequests()"),
    };
  }
}
