package app.hosts;

import java.io.IOException;
import java.util.TreeSet;

/** Fetches, and then prints what an agent might have changed for the application. */
public final class Surroundings {
  private Surroundings() {}

  public static void main(String[] arguments) throws IOException {
    Fetch.status(arguments[0]);
    TreeSet<String> properties = new TreeSet<>(System.getProperties().stringPropertyNames());
    properties.removeIf(name -> name.startsWith("ratelimit."));
    System.out.println(properties);
    for (String library : arguments[1].split(",")) {
      System.out.println(library + " " + version(library));
    }
    try {
      String.class.getDeclaredField("value").setAccessible(true);
      System.out.println("java.lang is open");
    } catch (NoSuchFieldException | RuntimeException e) {
      System.out.println("java.lang is closed");
    }
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (!thread.isDaemon()) {
        System.out.println("thread " + thread.getName());
      }
    }
    System.exit(3);
  }

  private static String version(String className) {
    try {
      return Class.forName(className).getPackage().getImplementationVersion();
    } catch (ClassNotFoundException e) {
      return "absent";
    }
  }
}
