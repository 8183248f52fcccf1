package dev.ratelimit.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.opentest4j.TestAbortedException;

/** What a test needs of the machine. Its absence skips the test, and under CI=true fails it. */
public final class Prerequisites {
  private Prerequisites() {}

  /** Finds an installed program, such as a server, or ends the test. */
  public static Path program(String name) {
    return findProgram(name).orElseThrow(() -> missing(name + " is not installed"));
  }

  /** Looks on the PATH, and where Debian puts servers. */
  public static Optional<Path> findProgram(String name) {
    String directories = System.getenv("PATH") + File.pathSeparator + "/usr/sbin";
    return Arrays.stream(directories.split(File.pathSeparator))
        .map(directory -> Path.of(directory, name))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** The exception that ends a test for want of something. */
  public static RuntimeException missing(String message) {
    if ("true".equals(System.getenv("CI"))) {
      return new IllegalStateException(message);
    }
    System.err.println("Skipped: " + message);
    return new TestAbortedException(message);
  }
}
