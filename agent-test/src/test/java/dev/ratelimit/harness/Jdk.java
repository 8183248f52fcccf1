package dev.ratelimit.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** An installed JDK. */
public record Jdk(int version, Path home) {
  /** The releases that the agent is tested on. */
  public static final List<Integer> VERSIONS = List.of(8, 11, 17, 21, 25);

  /** The JDK that runs the tests. */
  public static Jdk current() {
    return new Jdk(Runtime.version().feature(), Path.of(System.getProperty("java.home")));
  }

  /** Finds a JDK, or ends the test as {@link Prerequisites#missing} does. */
  public static Jdk of(int version) {
    String hint = "JDK %d is not installed: set JAVA_%<d_HOME, or run .ci/run".formatted(version);
    return find(version).orElseThrow(() -> Prerequisites.missing(hint));
  }

  /** Tries JAVA_N_HOME, the running JDK, then ~/.cache/ratelimit/jdk-N. */
  public static Optional<Jdk> find(int version) {
    String named = System.getenv("JAVA_" + version + "_HOME");
    if (named != null) {
      return Optional.of(new Jdk(version, Path.of(named)));
    }
    if (current().version == version) {
      return Optional.of(current());
    }
    Path cached = Path.of(System.getProperty("user.home"), ".cache/ratelimit/jdk-" + version);
    return Optional.of(new Jdk(version, cached)).filter(jdk -> Files.exists(jdk.tool("java")));
  }

  /** A program of this JDK, such as java or jlink. */
  public Path tool(String name) {
    return home.resolve("bin").resolve(name);
  }

  @Override
  public String toString() {
    return "JDK " + version;
  }
}
