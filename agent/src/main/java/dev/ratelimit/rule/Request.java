package dev.ratelimit.rule;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What rules can see of a request. Behind a proxy, it describes the target. */
public final class Request {
  /** The request's headers. A waiting call's may be read again later, on another thread. */
  public interface Headers {
    /** The first value of the header with this name, whatever its letter case. */
    @Nullable String first(String name);
  }

  private final String method;
  private final String scheme;
  private final String host;
  private final int port;
  private final String path;
  private final @Nullable String query;
  private final Headers headers;
  private final String thread;

  /**
   * Describes a request that the current thread makes.
   *
   * @param port -1 for the scheme's default
   * @param path as sent, with its percent-escapes
   * @param query as sent, without the question mark
   */
  public Request(
      String method,
      String scheme,
      String host,
      int port,
      String path,
      @Nullable String query,
      Headers headers) {
    this(method, scheme, host, port, path, query, headers, Thread.currentThread().getName());
  }

  /** Describes a request that the named thread asked for and another one sends. */
  public Request(
      String method,
      String scheme,
      String host,
      int port,
      String path,
      @Nullable String query,
      Headers headers,
      String thread) {
    this.method = method.toUpperCase(Locale.ROOT);
    this.scheme = scheme.toLowerCase(Locale.ROOT);
    this.host = host.toLowerCase(Locale.ROOT);
    this.port = port >= 0 ? port : this.scheme.equals("https") ? 443 : 80;
    this.path = path;
    this.query = query;
    this.headers = headers;
    this.thread = thread;
  }

  public String method() {
    return method;
  }

  public String scheme() {
    return scheme;
  }

  public String host() {
    return host;
  }

  public int port() {
    return port;
  }

  public String path() {
    return path;
  }

  public @Nullable String query() {
    return query;
  }

  public @Nullable String header(String name) {
    return headers.first(name);
  }

  public String thread() {
    return thread;
  }
}
