package dev.ratelimit.demo;

import app.demo.MeterUpload;
import dev.ratelimit.harness.Exit;
import dev.ratelimit.harness.Jdk;
import dev.ratelimit.harness.Jvm;
import dev.ratelimit.job.QuotaServer;
import dev.ratelimit.job.RuleFile;
import dev.ratelimit.model.HeaderStyle;
import dev.ratelimit.model.ServerQuota;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import mockwebserver3.RecordedRequest;

/** Runs one application against a server like Measurabl's, without the agent and with it. */
public final class Demo {
  /** The preset, pointed at loopback, with the server's 3 seconds for Measurabl's 5 minutes. */
  private static final String RULES =
      """
      {'rules': [{'preset': 'measurabl', 'match': {'host': '127.0.0.1'}, 'routes': [
        {'name': 'token', 'limits': [{'requests': 25, 'per': '3s'}]},
        {'name': 'reads', 'limits': [{'requests': 225, 'per': '3s'}]},
        {'name': 'high-frequency', 'limits': [{'requests': 100, 'per': '3s'}]},
        {'name': 'writes', 'limits': [{'requests': 25, 'per': '3s'}]}]}]}
      """;

  private record Run(String calls, String lost, int refused, double seconds, String said) {}

  private Demo() {}

  public static void main(String[] arguments) {
    run(System.out);
  }

  static void run(PrintStream out) {
    out.println();
    out.println("A job uploads meter readings on 8 threads. The server has Measurabl's quotas,");
    out.println(
        "with windows of 3 seconds for its 5 minutes. The job has no retry and no limiter.");
    Run without = run(Jvm.on(Jdk.current()));
    Run with = run(Jvm.on(Jdk.current()).agent(RuleFile.of(RULES)));
    String row = "%-12s %18s %18s%n";
    out.println();
    out.printf(row, "", "without the agent", "with the agent");
    out.printf(row, "calls made", without.calls(), with.calls());
    out.printf(row, "calls lost", without.lost(), with.lost());
    out.printf(row, "429s", without.refused(), with.refused());
    out.printf(
        Locale.ROOT, "%-12s %16.1f s %16.1f s%n%n", "time", without.seconds(), with.seconds());
    if (!with.said().isEmpty()) {
      out.println("The agent said, on standard error:");
      out.println(with.said());
    }
  }

  private static Run run(Jvm jvm) {
    Map<String, ServerQuota> quotas =
        Map.of("token", quota(25), "read", quota(225), "meter", quota(100), "write", quota(25));
    QuotaServer server = new QuotaServer(request -> quotas.get(kindOf(request)), HeaderStyle.ISO);
    try {
      long began = System.nanoTime();
      Exit exit = jvm.run(MeterUpload.class, server.url().toString());
      if (exit.status() != 0) {
        throw new IllegalStateException("the application failed: " + exit.err());
      }
      String[] counts = exit.out().trim().split(" ");
      return new Run(
          counts[0], counts[1], server.refused(), (System.nanoTime() - began) / 1e9, exit.err());
    } finally {
      server.stop();
    }
  }

  private static ServerQuota quota(int requests) {
    return ServerQuota.Kind.FIRST_REQUEST.of(requests, Duration.ofSeconds(3));
  }

  private static String kindOf(RecordedRequest request) {
    if (request.getTarget().equals("/token")) {
      return "token";
    }
    if (request.getMethod().equals("GET")) {
      return "read";
    }
    return request.getTarget().contains("/meters/") ? "meter" : "write";
  }
}
