package dev.ratelimit.client;

import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** Keeps a streamed request body as it goes by, so that it can be sent again if it is small. */
public final class BodyCopy {
  private static final int MAX_BYTES = 1024 * 1024;

  private @Nullable ByteArrayOutputStream kept = new ByteArrayOutputStream();

  /** Whether that many more bytes would be kept. If not, none is from now on. */
  public synchronized boolean makeRoom(long count) {
    if (kept != null && kept.size() + count > MAX_BYTES) {
      kept = null;
    }
    return kept != null;
  }

  public synchronized void append(byte[] bytes, int offset, int count) {
    if (makeRoom(count) && kept != null) {
      kept.write(bytes, offset, count);
    }
  }

  /** How many bytes have gone by, or -1 if they were too many. */
  public synchronized int size() {
    return kept == null ? -1 : kept.size();
  }

  /** All the bytes that have gone by, unless they were too many. */
  public synchronized byte[] bytes() {
    if (kept == null) {
      throw new IllegalStateException("the body was not kept");
    }
    return kept.toByteArray();
  }
}
