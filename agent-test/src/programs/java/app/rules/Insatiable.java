package app.rules;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;

/** Repeats each call on a thread of its own, as fast as it can, until its input ends. */
public final class Insatiable {
  private Insatiable() {}

  /** Each argument is {@code METHOD URL}, or {@code METHOD URL HEADER VALUE}. */
  public static void main(String[] calls) throws IOException {
    for (String call : calls) {
      Thread thread = new Thread(() -> repeat(call.split(" ", 4)));
      thread.setDaemon(true);
      thread.start();
    }
    System.in.read();
  }

  private static void repeat(String[] call) {
    try {
      while (true) {
        HttpURLConnection connection =
            (HttpURLConnection) URI.create(call[1]).toURL().openConnection();
        connection.setRequestMethod(call[0]);
        if (call.length > 2) {
          connection.setRequestProperty(call[2], call[3]);
        }
        connection.getInputStream().close();
      }
    } catch (IOException e) {
      System.out.println(e);
    }
  }
}
