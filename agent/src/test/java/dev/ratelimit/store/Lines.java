package dev.ratelimit.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.log.Log;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Catches the agent's lines, and fails a test in which it has met a bug of its own. */
final class Lines implements BeforeEachCallback, AfterEachCallback {
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private long faults;

  @Override
  public void beforeEach(ExtensionContext context) {
    faults = Log.faults();
    Log.writeTo(new PrintStream(log, true, UTF_8));
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Log.writeTo(null);
    assertThat(Log.faults()).as(log.toString(UTF_8)).isEqualTo(faults);
  }

  List<String> onTheStore() {
    return log.toString(UTF_8).lines().filter(line -> line.contains("the store")).toList();
  }
}
