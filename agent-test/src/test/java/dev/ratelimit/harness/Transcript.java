package dev.ratelimit.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** All that a process has written to one stream. A thread reads it, so the pipe never fills. */
final class Transcript {
  private final StringBuilder text = new StringBuilder();
  private int nextLineStart;
  private boolean ended;

  static Transcript of(InputStream stream) {
    Transcript transcript = new Transcript();
    Thread reader = new Thread(() -> transcript.record(stream), "fork-output");
    reader.setDaemon(true);
    reader.start();
    return transcript;
  }

  synchronized String text() {
    return text.toString();
  }

  synchronized String nextLine(Duration patience) throws InterruptedException, TimeoutException {
    await(() -> text.indexOf("\n", nextLineStart) >= 0, patience);
    int start = nextLineStart;
    nextLineStart = text.indexOf("\n", start) + 1;
    return text.substring(start, nextLineStart).lines().findFirst().orElseThrow();
  }

  synchronized String containing(String part, Duration patience)
      throws InterruptedException, TimeoutException {
    await(() -> text.indexOf(part) >= 0, patience);
    return text();
  }

  synchronized String whole(Duration patience) throws InterruptedException, TimeoutException {
    await(() -> ended, patience);
    return text();
  }

  private void await(BooleanSupplier condition, Duration patience)
      throws InterruptedException, TimeoutException {
    long deadlineNanos = System.nanoTime() + patience.toNanos();
    while (!condition.getAsBoolean()) {
      long leftNanos = deadlineNanos - System.nanoTime();
      if (ended || leftNanos <= 0) {
        throw new TimeoutException(ended ? "the stream ended" : patience + " passed");
      }
      TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
    }
  }

  private void record(InputStream stream) {
    try (Reader reader = new InputStreamReader(stream, UTF_8)) {
      char[] buffer = new char[8192];
      for (int length = reader.read(buffer); length >= 0; length = reader.read(buffer)) {
        append(buffer, length);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      end();
    }
  }

  private synchronized void append(char[] buffer, int length) {
    text.append(buffer, 0, length);
    notifyAll();
  }

  private synchronized void end() {
    ended = true;
    notifyAll();
  }
}
