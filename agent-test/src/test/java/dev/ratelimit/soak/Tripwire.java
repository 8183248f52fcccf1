package dev.ratelimit.soak;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs inside a {@link BuggyJar}, at the start of each method that may be made to throw. */
public final class Tripwire {
  /** Names a file that is empty, or holds a pattern for methods and the exception's class. */
  static final String PROPERTY = "tripwire";

  private Tripwire() {}

  public static void cross(String method) throws IOException, ReflectiveOperationException {
    String[] armed = Files.readString(Path.of(System.getProperty(PROPERTY))).split(" ");
    if (method.matches(armed[0])) {
      throw (RuntimeException) Class.forName(armed[1]).getConstructor().newInstance();
    }
  }
}
