package dev.ratelimit.engine;

import static dev.ratelimit.limit.Arithmetic.SECOND;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.Policy;
import com.github.benmanes.caffeine.cache.RemovalCause;
import com.github.benmanes.caffeine.cache.RemovalListener;
import com.github.benmanes.caffeine.cache.Ticker;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The quotas of keyed rules. Each has a lease that outlasts all that it knows, and is dropped only
 * when that runs out. A lease is renewed well ahead, so most calls only read the cache.
 *
 * <p>It uses only what Caffeine 2 and 3 have in common, and runs on its caller's thread and time.
 */
final class KeyCache {
  /** Covers a failed call's late count, and the gap between two rounds of housekeeping. */
  private static final long GRACE_NANOS = 60 * SECOND;

  private final Leases leases = new Leases();
  private final Cache<Long, Quota> cache;
  private final Policy<Long, Quota> policy;

  KeyCache() {
    cache = AccessController.doPrivileged(leases);
    policy = cache.policy();
  }

  @Nullable Quota get(long key, long now) {
    leases.now = now;
    return policy.getIfPresentQuietly(key);
  }

  void keep(Quota quota, long now) {
    long neededNanos = quota.mattersForNanos(now) + GRACE_NANOS;
    if (now + neededNanos <= quota.keptUntil) {
      return;
    }
    leases.now = now;
    if (quota.keptUntil == 0) {
      quota.scope.keys++;
    }
    quota.keptUntil = now + neededNanos + neededNanos / 2;
    cache.put(quota.key, quota);
  }

  Iterable<Quota> all(long now) {
    leases.now = now;
    return cache.asMap().values();
  }

  long size() {
    return cache.estimatedSize();
  }

  /** Returns the number of keys that are left. */
  long expire(long now) {
    leases.now = now;
    cache.cleanUp();
    return size();
  }

  /** Classes rather than lambdas, whose first use would add to the time of the first call. */
  private static final class Leases
      implements Expiry<Long, Quota>,
          RemovalListener<Long, Quota>,
          Ticker,
          Executor,
          PrivilegedAction<Cache<Long, Quota>> {
    private long now;

    @Override
    public Cache<Long, Quota> run() {
      return Caffeine.newBuilder()
          .executor(this)
          .ticker(this)
          .expireAfter(this)
          .removalListener(this)
          .build();
    }

    @Override
    public long read() {
      return now;
    }

    @Override
    public void execute(Runnable maintenance) {
      maintenance.run();
    }

    @Override
    public long expireAfterCreate(Long key, Quota quota, long time) {
      return quota.keptUntil - time;
    }

    @Override
    public long expireAfterUpdate(Long key, Quota quota, long time, long leftNanos) {
      return quota.keptUntil - time;
    }

    @Override
    public long expireAfterRead(Long key, Quota quota, long time, long leftNanos) {
      return leftNanos;
    }

    @Override
    public void onRemoval(@Nullable Long key, @Nullable Quota quota, RemovalCause cause) {
      // A quota whose lease was renewed after it had run out is reported too, but is still here.
      if (quota != null && quota.keptUntil != 0 && quota.keptUntil <= now) {
        quota.keptUntil = 0;
        quota.scope.keys--;
        quota.scope.busiest.remove(quota);
      }
    }
  }
}
