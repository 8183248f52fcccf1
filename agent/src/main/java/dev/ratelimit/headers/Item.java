package dev.ratelimit.headers;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One member of a comma-separated header, such as {@code 100;w=60} or {@code "day";r=5;t=30}. */
final class Item {
  private final List<String> parts;

  private Item(List<String> parts) {
    this.parts = parts;
  }

  /** The members in order. One with an unclosed quote is left out. */
  static List<Item> listOf(@Nullable String value) {
    if (value == null) {
      return Collections.emptyList();
    }
    if (value.indexOf(',') < 0 && value.indexOf(';') < 0) {
      return Collections.singletonList(new Item(Collections.singletonList(value.trim())));
    }
    List<Item> items = new ArrayList<>(4);
    List<String> parts = new ArrayList<>(4);
    boolean quoted = false;
    int start = 0;
    int at = 0;
    while (at <= value.length()) {
      char c = at < value.length() ? value.charAt(at) : ',';
      if (c == '"') {
        quoted = !quoted;
      } else if (quoted && c == '\\') {
        at++;
      } else if (!quoted && (c == ';' || c == ',')) {
        parts.add(value.substring(start, at).trim());
        start = at + 1;
        if (c == ',') {
          items.add(new Item(parts));
          parts = new ArrayList<>(4);
        }
      }
      at++;
    }
    return Collections.unmodifiableList(items);
  }

  /** The head of the first member, if there is one. */
  static @Nullable String firstOf(@Nullable String value) {
    List<Item> items = listOf(value);
    return items.isEmpty() ? null : items.get(0).head();
  }

  /** What comes before the first semicolon. */
  String head() {
    return parts.get(0);
  }

  /** Whether this lower-case word follows a semicolon on its own. */
  boolean hasFlag(String flag) {
    return parts.lastIndexOf(flag) > 0;
  }

  /** The value of {@code key=value}, which may also be the head, without its quotes. */
  @Nullable String parameter(String key) {
    for (int i = 0; i < parts.size(); i++) {
      String part = parts.get(i);
      if (part.startsWith("=", key.length()) && part.regionMatches(true, 0, key, 0, key.length())) {
        return unquoted(part.substring(key.length() + 1).trim());
      }
    }
    return null;
  }

  /** The length of the window that {@code w} gives in seconds, or -1. */
  long windowNanos() {
    return Numbers.nanos(parameter("w"), Numbers.SECOND);
  }

  static String unquoted(String text) {
    boolean quoted = text.length() >= 2 && text.startsWith("\"") && text.endsWith("\"");
    return quoted ? text.substring(1, text.length() - 1) : text;
  }
}
