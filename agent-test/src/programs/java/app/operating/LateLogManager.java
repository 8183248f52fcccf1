package app.operating;

import java.util.Scanner;
import java.util.logging.LogManager;

/** Calls a URL, and only after a line on standard input chooses its LogManager and prints it. */
public final class LateLogManager {
  private LateLogManager() {}

  /** The application's own. */
  public static final class Chosen extends LogManager {}

  public static void main(String[] arguments) {
    Scanner in = new Scanner(System.in, "UTF-8");
    System.out.println(Job.get(arguments[0]));
    in.nextLine();
    System.setProperty("java.util.logging.manager", "app.operating.LateLogManager$Chosen");
    System.out.println(LogManager.getLogManager().getClass().getSimpleName());
    in.hasNextLine();
  }
}
