package dev.ratelimit.client;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * Attaches state to a client's objects, to which no field can be added. A value must not refer to
 * its key. Caffeine's weak keys would do, but would load it, and with it java.util.logging, for
 * calls that no rule matches.
 */
public final class WeakIdentityMap<K, V> {
  private final ConcurrentMap<Key, V> entries = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  public @Nullable V get(K key) {
    return entries.isEmpty() ? null : entries.get(new Key(key, null));
  }

  public void put(K key, V value) {
    for (Reference<?> gone = collected.poll(); gone != null; gone = collected.poll()) {
      entries.remove(gone);
    }
    entries.put(new Key(key, collected), value);
  }

  public @Nullable V remove(K key) {
    return entries.isEmpty() ? null : entries.remove(new Key(key, null));
  }

  private static final class Key extends WeakReference<Object> {
    private final int hash;

    Key(Object referent, @Nullable ReferenceQueue<Object> queue) {
      super(referent, queue);
      hash = System.identityHashCode(referent);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Object referent = get();
      return other == this
          || (referent != null && other instanceof Key && ((Key) other).get() == referent);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }
}
