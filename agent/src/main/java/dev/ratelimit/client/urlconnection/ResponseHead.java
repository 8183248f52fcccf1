package dev.ratelimit.client.urlconnection;

import static dev.ratelimit.client.urlconnection.Internals.JDK;

import dev.ratelimit.headers.Response;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The lines that the JDK has read: the status line, which has no name, and then the headers. */
final class ResponseHead implements Response {
  /** The status of something that is not HTTP, or has not come. */
  static final int NONE = -1;

  private final Object lines;
  private final int status;

  ResponseHead(Object lines) {
    this.lines = lines;
    this.status = status(JDK.headerValue.call(lines, 0));
  }

  private static int status(@Nullable String line) {
    if (line == null || !line.startsWith("HTTP/")) {
      return NONE;
    }
    String rest = line.substring(line.indexOf(' ') + 1).trim();
    try {
      return Integer.parseInt(rest.substring(0, Math.min(3, rest.length())));
    } catch (NumberFormatException e) {
      return NONE;
    }
  }

  @Override
  public int status() {
    return status;
  }

  @Override
  public void forEachHeader(BiConsumer<String, String> nameAndValue) {
    for (int i = 1, count = JDK.headerCount.get(lines); i < count; i++) {
      String name = JDK.headerName.call(lines, i);
      String value = JDK.headerValue.call(lines, i);
      if (name != null && value != null) {
        nameAndValue.accept(name, value);
      }
    }
  }

  void clear() {
    JDK.clearHeaders.call(lines);
  }
}
