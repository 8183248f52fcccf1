package dev.ratelimit.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.engine.Fleet.Sent;
import java.util.Arrays;
import java.util.List;

/** Writes rules, and reads when calls have left. */
final class Timeline {
  private Timeline() {}

  /** A rule's fields for one limit that nothing is learned about. */
  static String limit(long requests, String per, String... more) {
    return "'learn': 'off', 'limits': [{'requests': %d, 'per': '%s'%s}]"
        .formatted(requests, per, more.length == 0 ? "" : ", " + String.join(", ", more));
  }

  @SafeVarargs
  static List<Long> times(List<Sent>... calls) {
    return Arrays.stream(calls)
        .flatMap(List::stream)
        .filter(Sent::hasLeft)
        .map(sent -> sent.leftAt)
        .sorted()
        .toList();
  }

  static void assertAtMost(int requests, long perMillis, List<Long> times) {
    for (int i = requests; i < times.size(); i++) {
      assertThat(times.get(i) - times.get(i - requests))
          .as("the time for calls %d to %d", i - requests, i)
          .isGreaterThanOrEqualTo(perMillis);
    }
  }
}
