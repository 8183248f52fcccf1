package dev.ratelimit.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A running process. It is killed, with its children, when it is closed or this JVM ends. */
public final class Fork implements AutoCloseable {
  private static final Set<Fork> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Fork::close)));
  }

  private final Process process;
  private final PrintStream in;
  private final Transcript out;
  private final Transcript err;
  private volatile Duration patience = Duration.ofMinutes(2);

  private Fork(Process process) {
    this.process = process;
    in = new PrintStream(process.getOutputStream(), true, UTF_8);
    out = Transcript.of(process.getInputStream());
    err = Transcript.of(process.getErrorStream());
  }

  /** Starts any program, such as a server. {@link Jvm} starts JVMs. */
  public static Fork start(ProcessBuilder command) {
    try {
      Fork fork = new Fork(command.start());
      RUNNING.add(fork);
      return fork;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sets how long each wait may last before the process counts as hung. Two minutes at first. */
  public Fork patience(Duration limit) {
    patience = limit;
    return this;
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Writes a line to standard input. */
  public void send(String line) {
    in.println(line);
  }

  /** Waits for the next line of standard output. */
  public String readLine() {
    return await("a line of output", () -> out.nextLine(patience));
  }

  /** Sends a line and waits for the next line of standard output. */
  public String ask(String line) {
    send(line);
    return readLine();
  }

  /** Waits until standard output has held this text, and returns all of it. */
  public String awaitOut(String text) {
    return await('"' + text + "\" on standard output", () -> out.containing(text, patience));
  }

  /** Waits until standard error has held this text, and returns all of it. */
  public String awaitErr(String text) {
    return await('"' + text + "\" on standard error", () -> err.containing(text, patience));
  }

  /** All of standard output so far, read or not. */
  public String out() {
    return out.text();
  }

  public String err() {
    return err.text();
  }

  /** Closes standard input and waits for the process to end by itself. */
  public Exit finish() {
    in.close();
    try {
      return await("the process to end", this::exit);
    } finally {
      close();
    }
  }

  /** Sends SIGTERM, so that shutdown hooks run, and waits for the end. */
  public Exit terminate() {
    // Process.destroy would also close the pipes, and lose the last output.
    process.toHandle().destroy();
    return finish();
  }

  /** Kills the process at once. */
  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.toHandle().destroyForcibly();
    process.onExit().join();
    RUNNING.remove(this);
  }

  private Exit exit() throws InterruptedException, TimeoutException {
    if (!process.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS)) {
      throw new TimeoutException("it still runs after " + patience);
    }
    return new Exit(process.exitValue(), out.whole(patience), err.whole(patience));
  }

  private interface Wait<T> {
    T get() throws InterruptedException, TimeoutException;
  }

  private <T> T await(String what, Wait<T> wait) {
    try {
      return wait.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for " + what, e);
    } catch (TimeoutException e) {
      throw new AssertionError(
          "Waited for %s, but %s%n--- standard output%n%s--- standard error%n%s"
              .formatted(what, e.getMessage(), out(), err()));
    }
  }
}
