package dev.ratelimit.engine;

import org.jspecify.annotations.Nullable;

/** What a quota is found by. A {@link Quota} is its own key, which spares an object for each. */
class QuotaKey {
  /** The hash of the key's values, salted by its scope. */
  final long key;

  QuotaKey(long key) {
    this.key = key;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof QuotaKey && key == ((QuotaKey) other).key;
  }

  @Override
  public final int hashCode() {
    return Long.hashCode(key);
  }
}
