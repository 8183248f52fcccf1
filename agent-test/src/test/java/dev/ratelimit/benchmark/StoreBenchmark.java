package dev.ratelimit.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ratelimit.it.store.Redis;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.redis.jedis.Bucket4jJedis;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import redis.clients.jedis.JedisPool;

/**
 * The cost of a permit on one hot key in a Redis on loopback, beside Bucket4j's Redis back end. The
 * limit is never reached. The agent's figure includes reporting each call's response.
 */
public final class StoreBenchmark {
  private static final int THREADS = 8;
  private static final long LIMIT = 100_000_000;
  private static final Duration WARM_UP = Duration.ofMillis(1_500);
  private static final Duration MEASURED = Duration.ofSeconds(3);

  /** Takes one permit. */
  interface Taker {
    void take() throws Exception;
  }

  private record Figures(double perSecond, double microsEach, double tripsEach) {}

  private StoreBenchmark() {}

  public static void main(String[] arguments) {
    run(System.out);
  }

  public static void run(PrintStream out) {
    try {
      Path directory = Files.createTempDirectory("store-benchmark");
      try (Redis redis = new Redis(directory)) {
        compare(redis, out);
      } finally {
        try (Stream<Path> files = Files.walk(directory)) {
          files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
        }
      }
    } catch (Exception e) {
      throw new IllegalStateException("The store benchmark has failed", e);
    }
  }

  private static void compare(Redis redis, PrintStream out) throws Exception {
    out.println("| One hot key | Permits a second | µs a permit | Round trips a permit | Ratio |");
    out.println("|---|--:|--:|--:|--:|");
    try (JedisPool pool = new JedisPool("127.0.0.1", redis.port)) {
      Figures many = measure(redis, THREADS, List.of(bucket4j(pool)));
      print(out, "Bucket4j, 8 threads", many, many);
      print(out, "ratelimit, 8 threads", agents(redis, 1, THREADS), many);
      print(out, "ratelimit, 4 engines of 2 threads", agents(redis, 4, THREADS), many);
      Figures one = measure(redis, 1, List.of(bucket4j(pool)));
      print(out, "Bucket4j, 1 thread", one, one);
      print(out, "ratelimit, 1 thread", agents(redis, 1, 1), one);
    }
  }

  private static void print(PrintStream out, String name, Figures own, Figures base) {
    out.printf(
        Locale.ROOT,
        "| %s | %,.0f | %.0f | %.2f | %.1f |%n",
        name,
        own.perSecond,
        own.microsEach,
        own.tripsEach,
        own.perSecond / base.perSecond);
  }

  private static Taker bucket4j(JedisPool pool) {
    BucketConfiguration limit =
        BucketConfiguration.builder()
            .addLimit(each -> each.capacity(LIMIT).refillGreedy(LIMIT, Duration.ofMinutes(1)))
            .build();
    Bucket bucket =
        Bucket4jJedis.casBasedBuilder(pool).build().getProxy("hot".getBytes(UTF_8), () -> limit);
    return () -> {
      if (!bucket.tryConsume(1)) {
        throw new IllegalStateException("Bucket4j has refused a permit");
      }
    };
  }

  /** Each engine has its own connection and its own copy of the record, as a JVM does. */
  private static Figures agents(Redis redis, int count, int threads) throws Exception {
    String rules =
        """
        {"store": {"redis": "redis://%s"},
         "rules": [{"name": "hot", "limits": [{"requests": %d, "per": "1m"}]}]}
        """
            .formatted(redis.address(), LIMIT);
    List<SharedEngine> engines = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      engines.add(new SharedEngine(rules));
    }
    Figures figures = measure(redis, threads, engines);
    for (SharedEngine engine : engines) {
      engine.close();
    }
    return figures;
  }

  private static Figures measure(Redis redis, int threads, List<? extends Taker> takers)
      throws Exception {
    takeFor(WARM_UP, threads, takers);
    long tripsBefore = trips(redis);
    double permits = takeFor(MEASURED, threads, takers);
    double perSecond = permits / MEASURED.toSeconds();
    return new Figures(
        perSecond, threads * 1e6 / perSecond, (trips(redis) - tripsBefore) / permits);
  }

  private static long takeFor(Duration time, int threads, List<? extends Taker> takers)
      throws Exception {
    long endNanos = System.nanoTime() + time.toNanos();
    List<Callable<Long>> loops = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      Taker taker = takers.get(i % takers.size());
      loops.add(
          () -> {
            long permits = 0;
            for (; System.nanoTime() - endNanos < 0; permits++) {
              taker.take();
            }
            return permits;
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      long permits = 0;
      for (Future<Long> loop : pool.invokeAll(loops)) {
        permits += loop.get();
      }
      return permits;
    } finally {
      pool.shutdown();
    }
  }

  /** Neither client pipelines, so each reply that Redis writes ends one round trip. */
  private static long trips(Redis redis) {
    String line =
        redis
            .cli("INFO", "stats")
            .lines()
            .filter(each -> each.startsWith("total_writes_processed:"))
            .findFirst()
            .orElseThrow();
    return Long.parseLong(line.split(":")[1].strip());
  }
}
