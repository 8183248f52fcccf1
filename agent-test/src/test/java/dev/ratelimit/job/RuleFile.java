package dev.ratelimit.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Rule files that last as long as this JVM. */
public final class RuleFile {
  private RuleFile() {}

  /** Takes JSON with single quotes for double. */
  public static Path of(String json) {
    try {
      Path file = Files.createTempFile("rules", ".json");
      file.toFile().deleteOnExit();
      return Files.writeString(file, json.replace('\'', '"'));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
