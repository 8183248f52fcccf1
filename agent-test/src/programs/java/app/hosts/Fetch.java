package app.hosts;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URL;

/** Fetches a URL six times as fast as it can, and prints the statuses. */
public final class Fetch {
  public static final int CALLS = 6;

  private Fetch() {}

  public static void main(String[] arguments) throws IOException {
    System.out.println(statuses(arguments[0]));
  }

  public static String statuses(String url) throws IOException {
    StringBuilder statuses = new StringBuilder();
    for (int i = 0; i < CALLS; i++) {
      statuses.append(status(url)).append(' ');
    }
    return statuses.toString().trim();
  }

  static int status(String url) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection();
    int status = connection.getResponseCode();
    if (status < 400) {
      try (InputStream body = connection.getInputStream()) {
        while (body.read() >= 0) {}
      }
    }
    return status;
  }
}
