package dev.ratelimit.config;

import dev.ratelimit.log.Log;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** A file that cannot be used. The message is one line, fit to show, and holds no secret. */
public final class RuleFileException extends Exception {
  public static final String HEAP_TOO_SMALL = "is too large for this JVM's heap (-Xmx)";

  /** The place is a file's name, or {@code file:line:column}. */
  public RuleFileException(String place, String problem) {
    super(Log.printable(place + ": " + problem), null, false, false);
  }

  /** A file that could not be read. */
  public RuleFileException(String file, IOException failure) {
    this(file, problem(failure));
  }

  static String problem(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "no such file or directory";
    }
    if (e instanceof CharConversionException) {
      return "is not text in UTF-8";
    }
    return "cannot be read: "
        + (e instanceof AccessDeniedException ? "permission denied" : e.getMessage());
  }
}
