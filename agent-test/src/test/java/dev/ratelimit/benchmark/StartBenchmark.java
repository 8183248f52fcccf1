package dev.ratelimit.benchmark;

import static dev.ratelimit.benchmark.Table.cell;
import static dev.ratelimit.benchmark.Table.median;

import app.cost.Calls;
import dev.ratelimit.harness.Fork;
import dev.ratelimit.harness.Jvm;
import dev.ratelimit.harness.Libraries;
import dev.ratelimit.job.Nginx;
import dev.ratelimit.job.RuleFile;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What the agent adds to start-up time and to memory, beside OpenTelemetry's agent. */
final class StartBenchmark {
  private static final int ROUNDS_WITHOUT_CALLS = 11;
  private static final int ROUNDS = 3;

  private StartBenchmark() {}

  static void run(PrintStream out) throws IOException {
    withoutCalls(out);
    Nginx server = Client.server();
    try {
      Table table =
          new Table(
              out,
              "Client",
              "First response, no agent",
              "ratelimit adds",
              "OpenTelemetry adds",
              "Ratio",
              "Memory, no agent",
              "ratelimit adds",
              "OpenTelemetry adds",
              "Ratio");
      for (Client client : Client.all()) {
        withCalls(client, server, table);
      }
    } finally {
      server.stop();
    }
  }

  private static void withoutCalls(PrintStream out) {
    Path file = RuleFile.of("{'rules': [{'preset': 'measurabl'}, {'preset': 'roblox'}]}");
    List<Supplier<Jvm>> jvms =
        List.of(
            Client::jvm,
            StartBenchmark::openTelemetry,
            () -> Client.jvm().agent("preset:measurabl,preset:roblox"),
            () -> Client.jvm().agent(file));
    List<List<Double>> millis = lists(jvms.size());
    for (int round = 0; round < ROUNDS_WITHOUT_CALLS; round++) {
      for (int i = 0; i < jvms.size(); i++) {
        Jvm jvm = jvms.get(i).get();
        long began = System.nanoTime();
        try (Fork app = jvm.start(Calls.class)) {
          app.readLine();
          millis.get(i).add((System.nanoTime() - began) / 1e6);
        }
      }
    }
    Table table =
        new Table(
            out,
            "No call; both presets",
            "No agent",
            "ratelimit adds",
            "OpenTelemetry adds",
            "Ratio");
    for (int i = 2; i < jvms.size(); i++) {
      List<Object> cells = new ArrayList<>(List.of(i == 2 ? "As arguments" : "In a rule file"));
      cells.addAll(compare(millis.get(0), millis.get(i), millis.get(1), "ms"));
      table.row(cells.toArray());
    }
  }

  private static void withCalls(Client client, Nginx server, Table table) throws IOException {
    UnaryOperator<Jvm> agent = Client.ruleFor("127.0.0.1");
    List<Supplier<Jvm>> jvms =
        List.of(Client::jvm, () -> agent.apply(Client.jvm()), StartBenchmark::openTelemetry);
    List<List<Double>> millis = lists(jvms.size());
    List<List<Double>> megabytes = lists(jvms.size());
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < jvms.size(); i++) {
        Jvm jvm = jvms.get(i).get();
        long began = System.nanoTime();
        try (Fork app = client.start(jvm)) {
          app.ask(server.url() + "/ 1 0");
          millis.get(i).add((System.nanoTime() - began) / 1e6);
          app.ask(server.url() + "/ 999 0");
          awaitJmx(began);
          megabytes.get(i).add(residentMegabytes(app));
        }
      }
    }
    List<Object> cells = new ArrayList<>(List.of(client.name()));
    cells.addAll(compare(millis.get(0), millis.get(1), millis.get(2), "ms"));
    cells.addAll(compare(megabytes.get(0), megabytes.get(1), megabytes.get(2), "MB"));
    table.row(cells.toArray());
  }

  /** The agent's MXBeans come within 2 s of the first call, and their memory counts. */
  private static void awaitJmx(long startedAt) {
    LockSupport.parkNanos(startedAt + 3_000_000_000L - System.nanoTime());
  }

  private static List<String> compare(
      List<Double> none, List<Double> ours, List<Double> theirs, String unit) {
    double base = median(none);
    return List.of(
        cell("%.0f %s", base, unit),
        cell("%.0f %s", median(ours) - base, unit),
        cell("%.0f %s", median(theirs) - base, unit),
        cell("%.3f", (median(ours) - base) / (median(theirs) - base)));
  }

  private static Jvm openTelemetry() {
    return Client.jvm()
        .flags(
            "-javaagent:"
                + Libraries.file("io.opentelemetry.javaagent:opentelemetry-javaagent:2.34.0"),
            "-Dotel.traces.exporter=none",
            "-Dotel.metrics.exporter=none",
            "-Dotel.logs.exporter=none");
  }

  private static double residentMegabytes(Fork app) throws IOException {
    String status = Files.readString(Path.of("/proc/" + app.pid() + "/status"));
    return Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024.0;
  }

  private static List<List<Double>> lists(int count) {
    return Stream.<List<Double>>generate(ArrayList::new).limit(count).toList();
  }
}
