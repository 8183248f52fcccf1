package app.contract;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Finds the calls of which something is still in the heap. */
final class Census {
  private final Map<UUID, List<List<Reference<Object>>>> callsByClient = new HashMap<>();

  /** Watches the headers too, since some clients copy the body. */
  void watch(Order order) {
    List<Reference<Object>> parts = new ArrayList<>();
    parts.add(new WeakReference<>(order.body));
    order.headers.values().forEach(value -> parts.add(new WeakReference<>(value)));
    callsByClient.computeIfAbsent(order.settings.id, id -> new ArrayList<>()).add(parts);
  }

  long count(Settings client) {
    System.gc();
    return callsByClient.get(client.id).stream()
        .filter(parts -> parts.stream().anyMatch(part -> part.get() != null))
        .count();
  }
}
