package dev.ratelimit.it.contract;

import java.util.EnumMap;
import java.util.Map;

/**
 * One way to call a library.
 *
 * @param driver the name of its driver in {@code app.contract}
 * @param lacking why some cases do not apply
 */
record Client(String driver, Map<Feature, String> lacking) {
  static Client blocking(String driver) {
    return new Client(driver, Map.of(Feature.ASYNC, "it blocks"));
  }

  static Client async(String driver) {
    return new Client(driver, Map.of(Feature.BLOCKING, "it is asynchronous"));
  }

  Client lacks(String reason, Feature... features) {
    Map<Feature, String> more = new EnumMap<>(lacking);
    for (Feature feature : features) {
      more.put(feature, reason);
    }
    return new Client(driver, more);
  }

  boolean has(Feature feature) {
    return !lacking.containsKey(feature);
  }
}
