package dev.ratelimit.engine;

import dev.ratelimit.limit.Clock;
import dev.ratelimit.rule.Request;

/** Finds the quota of each key, and makes it on first use. */
final class Quotas {
  static final int MOST_KEYS = 1_000_000;

  private final Clock clock;
  private final int mostKeys;

  private final KeyCache cache = new KeyCache();

  Quotas(Clock clock, int mostKeys) {
    this.clock = clock;
    this.mostKeys = mostKeys;
  }

  /** The quota, under its scope's current terms. */
  Quota of(Scope scope, long keyHash, Request request, long now) {
    Quota quota =
        scope.rule().key().isEmpty() ? common(scope, now) : keyed(scope, keyHash, request, now);
    quota.refresh(now, clock);
    return quota;
  }

  /** Keeps a quota for as long as its present state matters, and a while more. */
  void keep(Quota quota, long now) {
    if (quota != quota.scope.common) {
      cache.keep(quota, now);
    }
  }

  void keepUntil(Quota quota, long until, long now) {
    if (quota != quota.scope.common && until > quota.keptUntil) {
      cache.keepUntil(quota, until, now);
    }
  }

  /** Gives every key its new terms now, lest it expire by a window that has since grown. */
  void refreshAll(long now) {
    for (Quota quota : cache.all(now)) {
      quota.refresh(now, clock);
      cache.keep(quota, now);
    }
  }

  /** Drops the keys that no longer matter, and tells whether any are left. */
  boolean expire(long now) {
    cache.expire(now);
    return cache.size() > 0;
  }

  private Quota keyed(Scope scope, long keyHash, Request request, long now) {
    long key = keyHash ^ scope.salt;
    Quota quota = cache.get(key, now);
    if (quota != null) {
      return quota.scope == scope ? quota : common(scope, now);
    }
    if (cache.size() >= mostKeys) {
      return common(scope, now);
    }
    quota = new Quota(scope, key, scope.rule().key().label(request), now, clock);
    if (scope.common != null) {
      scope.common.refresh(now, clock);
      quota.inherit(scope.common, now);
    }
    cache.keep(quota, now);
    return quota;
  }

  private Quota common(Scope scope, long now) {
    if (scope.common == null) {
      String label = scope.rule().key().isEmpty() ? "" : "(further keys)";
      scope.common = new Quota(scope, scope.salt, label, now, clock);
      scope.keys++;
    }
    return scope.common;
  }
}
