package dev.ratelimit.cli.top;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** What Linux shows of a process. Elsewhere, and of another user's process, it shows nothing. */
final class Processes {
  private Processes() {}

  /** This finds a JVM that keeps no performance counters, which the JDK's own list misses. */
  static boolean isJvm(long pid) {
    return read(pid, "maps").contains("/libjvm.so")
        && read(pid, "status").contains("\nTgid:\t" + pid + "\n");
  }

  static String commandLine(long pid) {
    return read(pid, "cmdline").replace('\0', ' ');
  }

  static Path workingDirectory(long pid) {
    return file(pid, "cwd");
  }

  private static Path file(long pid, String name) {
    return Paths.get("/proc", Long.toString(pid), name);
  }

  private static String read(long pid, String name) {
    try {
      return new String(Files.readAllBytes(file(pid, name)), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }
}
