package dev.ratelimit.engine;

import dev.ratelimit.rule.Request;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The few quotas of a scope that have had the most calls, so that no report need scan all keys. */
final class BusiestKeys {
  static final int SIZE = 10;

  private final Map<Quota, String> labels = new LinkedHashMap<>(0);

  /** No listed quota has had fewer calls. */
  private int floor;

  /** Considers the quota that this request has just used. */
  void offer(Quota quota, Request request) {
    if (quota.calls <= floor || labels.containsKey(quota)) {
      return;
    }
    if (labels.size() == SIZE) {
      Quota least = quotas().iterator().next();
      for (Quota each : quotas()) {
        least = each.calls < least.calls ? each : least;
      }
      floor = least.calls;
      if (quota.calls <= floor) {
        return;
      }
      labels.remove(least);
    }
    labels.put(quota, quota.label(request));
  }

  void remove(Quota quota) {
    if (labels.remove(quota) != null) {
      floor = 0;
    }
  }

  Set<Quota> quotas() {
    return labels.keySet();
  }

  /** The {@linkplain Quota#label label} of a listed quota. */
  String labelOf(Quota quota) {
    return Objects.requireNonNull(labels.get(quota));
  }
}
