package dev.ratelimit.job;

import static java.util.stream.Collectors.joining;

import app.job.SendCalls;
import dev.ratelimit.harness.Fork;
import dev.ratelimit.harness.Jdk;
import dev.ratelimit.harness.Jvm;
import dev.ratelimit.model.HeaderStyle;
import dev.ratelimit.model.ServerQuota;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;

/** Sends jobs from a forked JVM that runs the agent, once its threads and classes are warm. */
public final class AgentSender implements Sender {
  private final Fork app;
  private final Map<String, CompletableFuture<String>> awaited = new ConcurrentHashMap<>();
  private final ExecutorService reader = Executors.newSingleThreadExecutor();

  private AgentSender(Fork app) {
    this.app = app;
  }

  /** Each job has its own rule, for its server's port. */
  public static List<Job.Outcome> withRules(List<Job> jobs) {
    Job warmUp = warmUp();
    List<Job> all = new ArrayList<>(jobs);
    all.add(warmUp);
    String rules =
        all.stream()
            .map(
                job ->
                    "{'name': 'api-%d', 'match': {'port': %<d}, %s}"
                        .formatted(job.server().url().getPort(), job.rule()))
            .collect(joining(", ", "{'rules': [", "]}"));
    return run(Jvm.on(Jdk.current()).agent(RuleFile.of(rules)), warmUp, jobs);
  }

  /** The agent gets no argument, and the jobs' rules are not used. */
  public static List<Job.Outcome> withoutRules(List<Job> jobs) {
    return run(Jvm.on(Jdk.current()).agent(), warmUp(), jobs);
  }

  /** A job that has calls wait and retried, as the measured ones will. */
  public static Job warmUp() {
    ServerQuota quota = ServerQuota.Kind.FIXED.of(50, Duration.ofMillis(400));
    return Job.of(new QuotaServer(quota, HeaderStyle.ISO), Job.limit(50, "400ms"), 110);
  }

  private static List<Job.Outcome> run(Jvm jvm, Job warmUp, List<Job> jobs) {
    try (Fork app = jvm.start(SendCalls.class)) {
      AgentSender sender = new AgentSender(app.patience(Duration.ofMinutes(5)));
      sender.run(List.of(warmUp));
      List<Job.Outcome> outcomes = sender.run(jobs);
      sender.reader.shutdown();
      if (app.err().contains("internal error")) {
        throw new AssertionError(app.err());
      }
      return outcomes;
    }
  }

  @Override
  public IntFunction<String> prepare(Job job) {
    String url = job.server().url() + "/";
    return calls -> {
      CompletableFuture<String> result = new CompletableFuture<>();
      awaited.put(url, result);
      app.send(url + " " + calls + " " + job.threads());
      // Jobs end in any order, so the line that this reads may be another's.
      reader.execute(this::deliverLine);
      return result.join();
    };
  }

  private void deliverLine() {
    try {
      String line = app.readLine();
      awaited.get(line.split(" ")[0]).complete(line);
    } catch (RuntimeException | AssertionError e) {
      awaited.values().forEach(result -> result.completeExceptionally(e));
    }
  }
}
