package app;

import java.util.Scanner;

/** Prints its Java version and class path, then echoes its input. */
public final class Echo {
  private Echo() {}

  public static void main(String[] arguments) {
    System.out.println(System.getProperty("java.specification.version"));
    System.err.println(System.getProperty("java.class.path"));
    Scanner input = new Scanner(System.in, "UTF-8");
    while (input.hasNextLine()) {
      System.out.println(input.nextLine());
    }
    System.exit(arguments.length);
  }
}
