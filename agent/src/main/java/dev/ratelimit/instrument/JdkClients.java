package dev.ratelimit.instrument;

/** The hooks in the JDK's own clients. */
final class JdkClients {
  private JdkClients() {}

  static Client[] all() {
    String connection = "protocol.http.HttpURLConnection";
    return new Client[] {
      new Client("HttpURLConnection", "sun.net.www")
          .hook(connection, "urlconnection.Hooks$Input", "getInputStream0()")
          .hook(connection, "urlconnection.Hooks$Output", "getOutputStream0()")
          .hook(connection, "urlconnection.Hooks$Write", "writeRequests()")
          .hook(connection, "urlconnection.Hooks$Disconnect", "disconnect()")
          .hook("http.HttpClient", "urlconnection.Hooks$Read", "parseHTTP(..)"),
      new Client("java.net.http", "jdk.internal.net.http")
          .hook(
              "HttpClientImpl",
              "jdkhttp.Hooks$Send",
              "sendAsync(HttpRequest, BodyHandler, PushPromiseHandler, Executor)")
          .hook("MultiExchange", "jdkhttp.Hooks$NextHop", "responseAsyncImpl()")
          .hook("MultiExchange", "jdkhttp.Hooks$Answer", "responseFilters(Response)"),
    };
  }
}
