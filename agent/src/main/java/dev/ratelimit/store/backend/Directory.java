package dev.ratelimit.store.backend;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.ratelimit.limit.Arithmetic;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Files that processes take turns on. The system frees the lock of a process that dies, and a file
 * is replaced by a rename, so it is whole or as it was. Files are open only under the lock, since
 * Windows does not replace an open one.
 */
final class Directory {
  /** A file lock belongs to the process, and a reload can leave two stores on one directory. */
  private static final Map<Path, Object> TURNS = new ConcurrentHashMap<>();

  private static final int LOCK_TRIES = 200;

  private final Path path;

  interface Work<T> {
    T run() throws IOException;
  }

  Directory(Path path) {
    this.path = path;
  }

  Path path() {
    return path;
  }

  <T> T locked(Work<T> work) throws IOException {
    try {
      if (!Files.isDirectory(path)) {
        Files.createDirectories(path);
      }
      synchronized (TURNS.computeIfAbsent(path.toRealPath(), any -> new Object())) {
        try (FileChannel lock = FileChannel.open(path.resolve("lock"), CREATE, WRITE)) {
          acquire(lock);
          return work.run();
        }
      }
    } catch (IOException e) {
      throw new IOException(cause(e), e);
    }
  }

  /** Java has no lock with a timeout, and a process that is frozen keeps its own. */
  private static void acquire(FileChannel lock) throws IOException {
    for (int tries = 1; lock.tryLock() == null; tries++) {
      if (tries == LOCK_TRIES) {
        throw new IOException("another process does not release its lock");
      }
      LockSupport.parkNanos(Arithmetic.MILLISECOND);
    }
  }

  /** Null if there is no such file. */
  byte @Nullable [] read(String name) throws IOException {
    try {
      return Files.readAllBytes(path.resolve(name));
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  void write(String name, byte[] content) throws IOException {
    Path draft = path.resolve("draft");
    Files.write(draft, content);
    Files.move(draft, path.resolve(name), ATOMIC_MOVE);
  }

  void delete(String name) throws IOException {
    Files.deleteIfExists(path.resolve(name));
  }

  private static String cause(IOException e) {
    if (e instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (e instanceof FileAlreadyExistsException) {
      return "it is not a directory";
    }
    String reason =
        e instanceof FileSystemException ? ((FileSystemException) e).getReason() : e.getMessage();
    return reason == null ? e.getClass().getSimpleName() : reason;
  }
}
