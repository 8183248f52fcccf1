package app.cost;

import java.io.IOException;
import java.io.InputStream;

/** One client, as an application uses it with its default settings. */
public abstract class Exchange {
  static final String AUTHORIZATION = "Authorization";
  static final String TOKEN = "Bearer 0123456789abcdef0123456789abcdef0";

  private final byte[] buffer = new byte[65_536];

  /** Sends a GET, or with a body a PUT, reads the whole response and returns its status. */
  abstract int send(String url, byte[] body) throws Exception;

  final void drain(InputStream body) throws IOException {
    try (InputStream in = body) {
      while (in.read(buffer) >= 0) {
        // Only the reading is of interest.
      }
    }
  }
}
