package dev.ratelimit.store;

import dev.ratelimit.store.backend.Backend;
import dev.ratelimit.store.backend.Outcome;
import dev.ratelimit.store.backend.Swap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The plainest backend that there can be. */
final class MemoryBackend implements Backend {
  final Map<String, byte[]> records = new HashMap<>();

  @Override
  public synchronized Outcome swap(List<Swap> swaps, long from, long to, boolean insist) {
    long now = System.currentTimeMillis() * 1_000_000;
    if (from <= now && now <= to && swaps.stream().allMatch(s -> s.expects(records.get(s.key())))) {
      swaps.forEach(swap -> records.put(swap.key(), swap.record()));
      return new Outcome(now, 0, null, false, false);
    }
    return new Outcome(
        now, 0, swaps.stream().map(s -> records.get(s.key())).toList(), false, false);
  }
}
