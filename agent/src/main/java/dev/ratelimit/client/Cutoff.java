package dev.ratelimit.client;

import java.io.Closeable;
import java.io.IOException;

/**
 * Closes a connection once. {@link Drain} closes from two threads, and the slower one must not
 * reach a connection that has meanwhile gone back to its pool and been opened again.
 */
final class Cutoff implements Closeable {
  private final Closeable connection;
  private boolean closed;

  Cutoff(Closeable connection) {
    this.connection = connection;
  }

  @Override
  public synchronized void close() throws IOException {
    if (!closed) {
      closed = true;
      connection.close();
    }
  }
}
