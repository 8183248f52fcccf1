package dev.ratelimit.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Catches the agent's lines, and fails a test in which the agent has hidden a bug of its own. */
public final class WatchedLog implements BeforeEachCallback, AfterEachCallback {
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private long faults;

  @Override
  public void beforeEach(ExtensionContext context) {
    written.reset();
    faults = Log.faults();
    Log.writeTo(new PrintStream(written));
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Log.writeTo(null);
    assertThat(Log.faults()).as("internal errors: %s", written).isEqualTo(faults);
  }

  public void clear() {
    written.reset();
  }

  public List<String> linesAbout(String subject) {
    return lines().stream().filter(line -> line.contains(subject)).toList();
  }

  public List<String> lines() {
    return written.toString().lines().toList();
  }
}
