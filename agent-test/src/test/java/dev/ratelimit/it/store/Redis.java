package dev.ratelimit.it.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Fork;
import dev.ratelimit.harness.Prerequisites;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A redis-server of the test's own, on loopback, that saves nothing. */
public final class Redis implements AutoCloseable {
  public final int port = freePort();

  private final Path directory;
  private final List<String> settings;
  private final List<String> command = new ArrayList<>();
  private Fork server;

  /** Settings are lines of redis.conf. */
  public Redis(Path parent, String... settings) throws IOException {
    this.directory = Files.createTempDirectory(parent, "redis");
    this.settings = List.of(settings);
    List<String> lines = new ArrayList<>(List.of("bind 127.0.0.1", "port " + port, "save \"\""));
    lines.addAll(this.settings);
    command.add(Prerequisites.program("redis-server").toString());
    command.add(Files.write(directory.resolve("redis.conf"), lines).toString());
    if (isSentinel()) {
      command.add("--sentinel");
    }
    start();
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Starts it again, empty, after {@link #close}. */
  void start() {
    server = Fork.start(new ProcessBuilder(command).directory(directory.toFile()));
    server.awaitOut(isSentinel() ? "+monitor" : "Ready to accept");
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  /** What redis-cli prints for these arguments. */
  public String cli(String... arguments) {
    ProcessBuilder cli = new ProcessBuilder(Prerequisites.program("redis-cli").toString());
    cli.command().addAll(List.of("-h", "127.0.0.1", "-p", Integer.toString(port)));
    cli.command().addAll(List.of(arguments));
    settings.stream()
        .filter(line -> line.startsWith("requirepass "))
        .forEach(line -> cli.environment().put("REDISCLI_AUTH", line.split(" ")[1]));
    return Fork.start(cli).finish().out().strip();
  }

  /** The keys of the quotas' records. */
  List<String> records() {
    return cli("KEYS", "*").lines().filter(key -> !key.contains(":probe-")).toList();
  }

  void awaitLog(String text) {
    server.awaitOut(text);
  }

  void signal(String name) {
    ProcessBuilder kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + server.pid());
    assertThat(Fork.start(kill).finish().status()).isZero();
  }

  /** Kills it. */
  @Override
  public void close() {
    server.close();
  }

  private boolean isSentinel() {
    return settings.stream().anyMatch(line -> line.startsWith("sentinel "));
  }
}
