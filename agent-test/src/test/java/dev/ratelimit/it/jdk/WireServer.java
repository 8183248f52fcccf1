package dev.ratelimit.it.jdk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ratelimit.it.contract.Tls;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** A server on a bare socket, for tests that must see, or misuse, the very bytes of HTTP/1.1. */
final class WireServer implements AutoCloseable {
  /** A request: its lines up to the empty one, its decoded body, and the socket it came on. */
  record Seen(List<String> head, String body, Socket socket) {
    String line() {
      return head.get(0);
    }

    String header(String name) {
      return head.stream()
          .filter(line -> line.regionMatches(true, 0, name + ":", 0, name.length() + 1))
          .map(line -> line.substring(name.length() + 1).trim())
          .findFirst()
          .orElse(null);
    }
  }

  interface Reply {
    void to(Seen request) throws Exception;
  }

  /** A reply that does not wait for the request's body. */
  record Early(Reply reply) implements Reply {
    @Override
    public void to(Seen request) throws Exception {
      reply.to(request);
    }
  }

  final List<Seen> seen = new CopyOnWriteArrayList<>();
  private final Queue<Reply> script = new ConcurrentLinkedQueue<>();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Thread acceptor;
  private volatile boolean secure;

  WireServer() throws IOException {
    acceptor =
        inBackground(
            () -> {
              while (true) {
                Socket plain = listener.accept();
                Socket socket = secure ? Tls.SERVER.createSocket(plain, null, true) : plain;
                sockets.add(socket);
                inBackground(() -> serve(socket));
              }
            });
  }

  /** A whole response with a body, which is its status in words. */
  static Reply status(int code, String... headers) {
    String body = "status " + code;
    return request -> {
      StringBuilder head = new StringBuilder("HTTP/1.1 " + code + " Status\r\n");
      List.of(headers).forEach(header -> head.append(header).append("\r\n"));
      head.append("Content-Length: ").append(body.length()).append("\r\n\r\n");
      write(request, request.line().startsWith("HEAD") ? head.toString() : head + body);
    };
  }

  static Reply raw(String bytes) {
    return request -> write(request, bytes);
  }

  static void write(Seen request, String bytes) throws IOException {
    request.socket().getOutputStream().write(bytes.getBytes(ISO_8859_1));
  }

  /** Sets the next replies. After them every request gets a 200. */
  void replies(Reply... replies) {
    script.addAll(List.of(replies));
  }

  void useTls() {
    secure = true;
  }

  int port() {
    return listener.getLocalPort();
  }

  String url(String path) {
    return (secure ? "https" : "http") + "://127.0.0.1:" + port() + path;
  }

  private void serve(Socket socket) throws Exception {
    socket.setTcpNoDelay(true);
    InputStream in = new BufferedInputStream(socket.getInputStream());
    while (true) {
      List<String> head = new ArrayList<>();
      for (String line = line(in); !line.isEmpty(); line = line(in)) {
        head.add(line);
      }
      Seen request = new Seen(head, "", socket);
      Reply reply = script.isEmpty() ? status(200) : script.remove();
      if (!(reply instanceof Early)) {
        if (request.header("Expect") != null) {
          write(request, "HTTP/1.1 100 Continue\r\n\r\n");
        }
        request = new Seen(head, body(request, in), socket);
      }
      seen.add(request);
      reply.to(request);
    }
  }

  private static String body(Seen request, InputStream in) throws IOException {
    if (request.header("Transfer-Encoding") == null) {
      String length = request.header("Content-Length");
      return new String(in.readNBytes(length == null ? 0 : Integer.parseInt(length)), ISO_8859_1);
    }
    StringBuilder body = new StringBuilder();
    for (int size = -1; size != 0; line(in)) {
      size = Integer.parseInt(line(in), 16);
      body.append(new String(in.readNBytes(size), ISO_8859_1));
    }
    return body.toString();
  }

  private static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c = in.read(); c != '\n'; c = in.read()) {
      if (c < 0) {
        throw new EOFException();
      }
      line.append((char) c);
    }
    return line.toString().strip();
  }

  private interface Task {
    void run() throws Exception;
  }

  private static Thread inBackground(Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (Exception closed) {
                // One side has closed the socket, which is how every task ends.
              }
            });
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    try {
      // The port stays open until the thread has left accept().
      acceptor.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
