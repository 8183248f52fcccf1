package dev.ratelimit.store.backend;

import static dev.ratelimit.limit.Arithmetic.MILLISECOND;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Gives a writer that keeps losing the directory to itself, for 50 ms or until it has written. */
final class Turn {
  private static final String FILE = "turn";
  private static final long LONGEST_NANOS = 50 * MILLISECOND;

  private final Directory directory;
  private byte @Nullable [] own;
  private boolean isClaimed;

  Turn(Directory directory) {
    this.directory = directory;
  }

  /** Whether no other writer has it. The other methods follow this one under the same lock. */
  boolean isFree(long now) throws IOException {
    byte[] claim = directory.read(FILE);
    isClaimed = claim != null;
    return claim == null
        || claim.length < Long.BYTES
        || Arrays.equals(claim, own)
        || Math.abs(now - ByteBuffer.wrap(claim).getLong()) >= LONGEST_NANOS;
  }

  void claim(long now) throws IOException {
    own = ByteBuffer.allocate(Long.BYTES).putLong(now).array();
    directory.write(FILE, own);
  }

  void end() throws IOException {
    if (isClaimed) {
      directory.delete(FILE);
    }
  }
}
