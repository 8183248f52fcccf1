package dev.ratelimit.instrument;

/** The hooks in client libraries, and the libraries that have none. */
final class LibraryClients {
  private LibraryClients() {}

  static Client[] all() {
    return new Client[] {
      new Client("Jetty's HttpClient", "org.eclipse.jetty.client").ungoverned("HttpClient"),
      new Client("Vert.x's HttpClient", "io.vertx.core.http.impl").ungoverned("HttpClientImpl"),
      new Client("AsyncHttpClient", "org.asynchttpclient").ungoverned("DefaultAsyncHttpClient"),
      new Client("AsyncHttpClient 1", "com.ning.http.client").ungoverned("AsyncHttpClient"),
      new Client("OkHttp 2", "com.squareup.okhttp").ungoverned("Call"),
      new Client("Armeria's WebClient", "com.linecorp.armeria.client")
          .ungoverned("DefaultWebClient"),
      new Client("Micronaut's HttpClient", "io.micronaut.http.client.netty")
          .ungoverned("DefaultHttpClient"),
      new Client("Ktor's CIO engine", "io.ktor.client.engine.cio").ungoverned("CIOEngine"),
      new Client("The AWS SDK's Netty client", "software.amazon.awssdk.http.nio.netty")
          .ungoverned("NettyNioAsyncHttpClient"),
      new Client("The AWS SDK's CRT client", "software.amazon.awssdk.http.crt")
          .ungoverned("AwsCrtHttpClientBase"),
    };
  }
}
