package dev.ratelimit.benchmark;

import static dev.ratelimit.benchmark.Table.cell;
import static dev.ratelimit.benchmark.Table.median;

import dev.ratelimit.harness.Fork;
import dev.ratelimit.harness.Jvm;
import dev.ratelimit.job.Nginx;
import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The CPU time of the calling JVM, all its threads included, with and without the agent. The server
 * is nginx, whose own time does not count. The JVMs take turns, so that drift hits all alike.
 */
final class CallBenchmark {
  private static final int MEGABYTE = 1 << 20;

  private CallBenchmark() {}

  static void small(PrintStream out) {
    Table table =
        new Table(
            out,
            "CPU for a keep-alive GET",
            "No agent",
            "Keyed rule, headers",
            "Ratio",
            "No rule matches",
            "Ratio");
    Nginx server = Client.server();
    try {
      for (Client client : Client.all()) {
        try (Fork none = client.start(jvm());
            Fork matched = client.start(jvm().agent(Client.rulesFor("127.0.0.1")));
            Fork unmatched = client.start(jvm().agent(Client.rulesFor("api.example.com")))) {
          List<Double> nanos =
              cpuNanos(
                  List.of(none, matched, unmatched), server.url() + "/v1/items/7 3000 0", 25, 25);
          table.row(
              client.name(),
              cell("%.1f µs", nanos.get(0) / 3e6),
              cell("%+.1f µs", (nanos.get(1) - nanos.get(0)) / 3e6),
              cell("%.2f", nanos.get(1) / nanos.get(0)),
              cell("%+.1f µs", (nanos.get(2) - nanos.get(0)) / 3e6),
              cell("%.2f", nanos.get(2) / nanos.get(0)));
        }
      }
    } finally {
      server.stop();
    }
  }

  static void large(PrintStream out) throws IOException {
    Path files = Files.createTempDirectory("bodies");
    files.toFile().setReadable(true, false);
    files.toFile().setExecutable(true, false);
    files.toFile().deleteOnExit();
    for (int megabytes : new int[] {1, 10, 100}) {
      try (RandomAccessFile file =
          new RandomAccessFile(files.resolve("" + megabytes).toFile(), "rw")) {
        file.setLength((long) megabytes * MEGABYTE);
      }
      files.resolve("" + megabytes).toFile().deleteOnExit();
    }
    // Proxying makes nginx read a whole upload before it answers.
    Nginx server =
        Nginx.serving(
            "root "
                + files
                + "; location = /ok { return 200 ok; } location = /up { proxy_request_buffering on;"
                + " client_body_buffer_size 128m; proxy_pass_request_body off; proxy_set_header"
                + " Content-Length ''; proxy_pass http://127.0.0.1:$server_port/ok; }");
    Table table =
        new Table(
            out,
            "CPU with the agent, as a ratio",
            "1 MB up",
            "10 MB up",
            "100 MB up",
            "1 MB down",
            "10 MB down",
            "100 MB down");
    try {
      for (Client client : Client.all()) {
        try (Fork none = client.start(jvm());
            Fork matched = client.start(jvm().agent(Client.rulesFor("127.0.0.1")))) {
          List<Object> cells = new ArrayList<>(List.of(client.name()));
          for (String order :
              List.of(
                  "up 100 " + MEGABYTE,
                  "up 10 " + 10 * MEGABYTE,
                  "up 1 " + 100 * MEGABYTE,
                  "1 100 0",
                  "10 10 0",
                  "100 1 0")) {
            List<Double> nanos =
                cpuNanos(
                    List.of(none, matched),
                    server.url() + "/" + order,
                    order.contains("100 ") ? 6 : 2,
                    5);
            cells.add(cell("%.2f", nanos.get(1) / nanos.get(0)));
          }
          table.row(cells.toArray());
        }
      }
    } finally {
      server.stop();
    }
  }

  private static Jvm jvm() {
    return Client.jvm().flags(Client.FIXED_HEAP);
  }

  /** Each JVM's median CPU time for the order. */
  private static List<Double> cpuNanos(List<Fork> apps, String order, int warmUps, int rounds) {
    List<List<Double>> samples =
        Stream.<List<Double>>generate(ArrayList::new).limit(apps.size()).toList();
    for (int round = -warmUps; round < rounds; round++) {
      for (int i = 0; i < apps.size(); i++) {
        long before = cpuNanos(apps.get(i));
        apps.get(i).ask(order);
        if (round >= 0) {
          samples.get(i).add((double) (cpuNanos(apps.get(i)) - before));
        }
      }
    }
    return samples.stream().map(each -> median(each)).toList();
  }

  /** From the scheduler's own count, since a process's CPU time comes only in ticks of 10 ms. */
  private static long cpuNanos(Fork app) {
    long nanos = 0;
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + app.pid() + "/task"))) {
      for (Path thread : threads.toList()) {
        nanos += cpuNanos(thread);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return nanos;
  }

  private static long cpuNanos(Path thread) {
    try {
      return Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ")[0]);
    } catch (IOException ended) {
      return 0;
    }
  }
}
