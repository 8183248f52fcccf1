package dev.ratelimit.engine;

import java.util.ArrayList;
import java.util.List;

/** The few quotas of a scope that have had the most calls, so that no report need scan all keys. */
final class BusiestKeys {
  static final int SIZE = 10;

  private final List<Quota> quotas = new ArrayList<>(0);

  /** No listed quota has had fewer calls. */
  private int floor;

  void offer(Quota quota) {
    if (quota.listed || quota.calls <= floor) {
      return;
    }
    if (quotas.size() == SIZE) {
      Quota least = quotas.get(0);
      for (Quota each : quotas) {
        least = each.calls < least.calls ? each : least;
      }
      floor = least.calls;
      if (quota.calls <= floor) {
        return;
      }
      least.listed = false;
      quotas.remove(least);
    }
    quota.listed = true;
    quotas.add(quota);
  }

  void remove(Quota quota) {
    if (quota.listed) {
      quota.listed = false;
      quotas.remove(quota);
      floor = 0;
    }
  }

  List<Quota> quotas() {
    return quotas;
  }
}
