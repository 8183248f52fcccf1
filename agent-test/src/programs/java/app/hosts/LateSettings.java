package app.hosts;

import java.io.IOException;
import java.util.concurrent.ForkJoinPool;
import java.util.logging.LogManager;

/** Sets in {@code main} what the JVM reads only once, as application servers do. */
public final class LateSettings {
  private LateSettings() {}

  public static final class OwnLogManager extends LogManager {}

  public static void main(String[] arguments) throws IOException {
    System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "7");
    System.setProperty("java.util.logging.manager", "app.hosts.LateSettings$OwnLogManager");
    Fetch.main(arguments);
    System.out.println(ForkJoinPool.getCommonPoolParallelism());
    System.out.println(LogManager.getLogManager().getClass().getSimpleName());
  }
}
