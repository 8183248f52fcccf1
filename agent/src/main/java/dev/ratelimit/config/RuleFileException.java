package dev.ratelimit.config;

import dev.ratelimit.log.Log;

/** A file that cannot be used. The message is one line, fit to show, and holds no secret. */
public final class RuleFileException extends Exception {
  /** The place is a file's name, or {@code file:line:column}. */
  public RuleFileException(String place, String problem) {
    super(Log.printable(place + ": " + problem), null, false, false);
  }
}
