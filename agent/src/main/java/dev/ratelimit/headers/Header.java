package dev.ratelimit.headers;

import org.jspecify.annotations.Nullable;

/** A header that is read: its name, and its place among a response's {@link Fields}. */
final class Header {
  /** In lower case; for a family, the start that its names share. */
  final String name;

  final int slot;

  /** A bit for each dialect that has this header. */
  long dialects;

  /** The next header whose name is as long. */
  @Nullable Header next;

  Header(String name, int slot) {
    this.name = name;
    this.slot = slot;
  }

  /** Compares from the end, where these names differ, and in no locale. */
  boolean starts(String sent) {
    if (sent.length() < name.length()) {
      return false;
    }
    for (int i = name.length() - 1; i >= 0; i--) {
      if (Cursor.lower(sent.charAt(i)) != name.charAt(i)) {
        return false;
      }
    }
    return true;
  }
}
