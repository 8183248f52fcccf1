package dev.ratelimit.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;

/** The server's end of an HTTP/1.1 connection, with no manners of its own. */
final class Wire {
  record Request(String path, byte[] body) {}

  private final Socket socket;
  private final InputStream in;

  Wire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** Reads a request to the end that its framing states, or throws. */
  Request read() throws IOException {
    String path = line().split(" ")[1];
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(); !line.isEmpty(); line = line()) {
      String[] field = line.split(":", 2);
      headers.put(field[0], field[1].trim());
    }
    if (!headers.containsKey("Transfer-Encoding")) {
      return new Request(
          path, bytes(Integer.parseInt(headers.getOrDefault("Content-Length", "0"))));
    }
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (int size = -1; size != 0; line()) {
      size = Integer.parseInt(line(), 16);
      body.write(bytes(size));
    }
    return new Request(path, body.toByteArray());
  }

  void write(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  void reset() throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }

  /** Says nothing until the client hangs up, or for so long. */
  void stall(int mostMillis) throws IOException {
    socket.setSoTimeout(mostMillis);
    in.read();
    socket.close();
  }

  private byte[] bytes(int count) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length < count) {
      throw new EOFException();
    }
    return bytes;
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c = in.read(); c != '\n'; c = in.read()) {
      if (c < 0) {
        throw new EOFException();
      }
      line.append((char) c);
    }
    return line.toString().strip();
  }
}
