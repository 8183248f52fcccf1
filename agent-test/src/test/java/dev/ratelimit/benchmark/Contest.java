package dev.ratelimit.benchmark;

import static dev.ratelimit.benchmark.Table.median;

import dev.ratelimit.harness.Fork;
import dev.ratelimit.harness.Jvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One client in several JVMs: the first with no agent, and each other with the agent set up in some
 * way. They take turns at the same work, so that drift hits all alike. What counts is each one's
 * CPU time, all its threads included; the server's does not.
 */
final class Contest implements AutoCloseable {
  private final List<Fork> apps = new ArrayList<>();

  /** Each JVM's CPU nanoseconds in one round. */
  record Round(List<Double> nanos) {
    static double withoutAgent(List<Round> rounds) {
      return median(rounds.stream().map(round -> round.nanos.get(0)).toList());
    }

    /** The median ratio to no agent, for the set-up with this index. */
    static double ratio(List<Round> rounds, int setUp) {
      return median(
          rounds.stream().map(round -> round.nanos.get(setUp + 1) / round.nanos.get(0)).toList());
    }
  }

  Contest(Client client, List<UnaryOperator<Jvm>> setUps) {
    apps.add(client.start(jvm()));
    setUps.forEach(setUp -> apps.add(client.start(setUp.apply(jvm()))));
  }

  /** Has each JVM carry out the order, and returns the rounds after the warm-up. */
  List<Round> run(String order, int warmUps, int rounds) {
    return IntStream.range(0, warmUps + rounds)
        .mapToObj(round -> new Round(apps.stream().map(app -> cpuNanos(app, order)).toList()))
        .toList()
        .subList(warmUps, warmUps + rounds);
  }

  @Override
  public void close() {
    apps.forEach(Fork::close);
  }

  private static Jvm jvm() {
    return Client.jvm().flags(Client.FIXED_HEAP);
  }

  private static double cpuNanos(Fork app, String order) {
    long before = cpuNanos(app);
    app.ask(order);
    return (double) (cpuNanos(app) - before);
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
