package dev.ratelimit.it.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A proxy that passes every connection, tunnelled or not, to one loopback server. */
final class ForwardProxy implements AutoCloseable {
  private static final String REFUSAL =
      "HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

  /** The first request line of each connection. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  /** How many tunnels it builds before it refuses. */
  volatile int tunnels = Integer.MAX_VALUE;

  private final ServerSocket listener;
  private final int serverPort;

  ForwardProxy(int serverPort) throws IOException {
    this.serverPort = serverPort;
    listener = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"));
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            inBackground(() -> relay(client));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void relay(Socket client) throws IOException {
    try (client;
        Socket server = new Socket(listener.getInetAddress(), serverPort)) {
      String head = readHead(client.getInputStream());
      requests.add(head.lines().findFirst().orElseThrow());
      if (requests.size() > tunnels) {
        client.getOutputStream().write(REFUSAL.getBytes(ISO_8859_1));
        return;
      }
      if (head.startsWith("CONNECT ")) {
        client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(ISO_8859_1));
      } else {
        server.getOutputStream().write(head.getBytes(ISO_8859_1));
      }
      inBackground(() -> client.getInputStream().transferTo(server.getOutputStream()));
      server.getInputStream().transferTo(client.getOutputStream());
    }
  }

  private static String readHead(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = in.read();
      if (next < 0) {
        throw new IOException("No request came");
      }
      head.append((char) next);
    }
    return head.toString();
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // That is how each of these threads ends.
              }
            },
            "proxy");
    thread.setDaemon(true);
    thread.start();
  }
}
