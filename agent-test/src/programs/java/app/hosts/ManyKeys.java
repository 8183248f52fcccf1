package app.hosts;

import java.io.IOException;

/** Calls as 400 tenants, and prints how many calls succeeded. */
public final class ManyKeys {
  private ManyKeys() {}

  public static void main(String[] arguments) throws IOException {
    int succeeded = 0;
    for (int i = 0; i < 400; i++) {
      succeeded += Fetch.status(arguments[0] + "?tenant=" + i) == 200 ? 1 : 0;
    }
    System.out.println(succeeded);
  }
}
