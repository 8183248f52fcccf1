package dev.ratelimit.rule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Requests for tests, written as they would be read. */
public final class Requests {
  private static final Pattern LINE =
      Pattern.compile(
          "(\\S+) (?:(\\w+)://(\\[.*]|[^/:?]+)(?::(\\d+))?)?([^?]*)(?:\\?(.*))?", Pattern.DOTALL);

  private Requests() {}

  /**
   * Such as {@code request("GET https://host/path?query", "Name: value")}; the origin may be left
   * out.
   */
  public static Request request(String line, String... headers) {
    Matcher parts = LINE.matcher(line);
    assertThat(parts.matches()).as(line).isTrue();
    Map<String, String> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String header : headers) {
      byName.put(header.split(": ", 2)[0], header.split(": ", 2)[1]);
    }
    return new Request(
        parts.group(1),
        Objects.requireNonNullElse(parts.group(2), "https"),
        Objects.requireNonNullElse(parts.group(3), "api.example.com"),
        parts.group(4) == null ? -1 : Integer.parseInt(parts.group(4)),
        parts.group(5),
        parts.group(6),
        byName::get);
  }
}
