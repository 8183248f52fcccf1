package dev.ratelimit.engine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.Policy;
import com.github.benmanes.caffeine.cache.RemovalCause;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Quotas in Caffeine, each until its own time. This uses only what Caffeine 2 and 3 have in common,
 * and runs it on the caller's thread. Its clock stands still from one {@link #expire} to the next.
 */
final class ManyKeys {
  private final Cache<QuotaKey, Quota> cache;
  private final Policy<QuotaKey, Quota> policy;
  private long now;

  ManyKeys(Collection<Quota> first, long now) {
    this.now = now;
    cache = AccessController.doPrivileged((PrivilegedAction<Cache<QuotaKey, Quota>>) this::build);
    policy = cache.policy();
    first.forEach(quota -> cache.put(quota, quota));
  }

  private Cache<QuotaKey, Quota> build() {
    return Caffeine.newBuilder()
        .executor(Runnable::run)
        .ticker(() -> now)
        .expireAfter(new KeptUntil())
        .removalListener(this::removed)
        .build();
  }

  @Nullable Quota get(QuotaKey key) {
    return policy.getIfPresentQuietly(key);
  }

  void put(Quota quota) {
    cache.put(quota, quota);
  }

  Collection<Quota> all() {
    return cache.asMap().values();
  }

  long size() {
    return cache.estimatedSize();
  }

  void expire(long time) {
    now = time;
    cache.cleanUp();
  }

  private void removed(@Nullable QuotaKey key, @Nullable Quota quota, RemovalCause cause) {
    if (quota != null) {
      quota.expire(now);
    }
  }

  private static final class KeptUntil implements Expiry<QuotaKey, Quota> {
    @Override
    public long expireAfterCreate(QuotaKey key, Quota quota, long time) {
      return quota.keptUntil - time;
    }

    @Override
    public long expireAfterUpdate(QuotaKey key, Quota quota, long time, long leftNanos) {
      return quota.keptUntil - time;
    }

    @Override
    public long expireAfterRead(QuotaKey key, Quota quota, long time, long leftNanos) {
      return leftNanos;
    }
  }
}
