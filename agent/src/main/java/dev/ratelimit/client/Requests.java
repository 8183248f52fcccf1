package dev.ratelimit.client;

import dev.ratelimit.rule.Request;

/** Describes requests for clients that keep the path and query as one string. */
public final class Requests {
  private Requests() {}

  /**
   * Describes a request.
   *
   * @param target as in the request line, which is a whole URL on the way to a proxy
   */
  public static Request of(
      String method,
      String scheme,
      String host,
      int port,
      String target,
      Request.Headers headers,
      String thread) {
    int queryStart = target.indexOf('?');
    String path = queryStart < 0 ? target : target.substring(0, queryStart);
    int authority = path.startsWith("/") ? -1 : path.indexOf("://");
    if (authority >= 0) {
      int pathStart = path.indexOf('/', authority + "://".length());
      path = pathStart < 0 ? "" : path.substring(pathStart);
    }
    String query = queryStart < 0 ? null : target.substring(queryStart + 1);
    return new Request(
        method, scheme, host, port, path.isEmpty() ? "/" : path, query, headers, thread);
  }
}
