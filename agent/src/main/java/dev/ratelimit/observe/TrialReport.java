package dev.ratelimit.observe;

import dev.ratelimit.log.Log;
import dev.ratelimit.rule.Durations;
import dev.ratelimit.status.Counter;
import dev.ratelimit.status.Monitor;
import dev.ratelimit.status.RuleMonitor;
import java.util.function.BooleanSupplier;

/** What rules in observe mode would have done. */
public final class TrialReport implements Report {
  private static final long MILLISECOND = 1_000_000;

  private final Monitor monitor;
  private final BooleanSupplier observing;
  private long reportedCalls;

  /** It is silent while {@code observing} is false, since a reload can change the mode. */
  public TrialReport(Monitor monitor, BooleanSupplier observing) {
    this.monitor = monitor;
    this.observing = observing;
  }

  @Override
  public void write(boolean last) {
    long calls = monitor.rules().stream().mapToLong(rule -> rule.count(Counter.CALLS)).sum();
    if (!observing.getAsBoolean() || (calls == reportedCalls && !last)) {
      return;
    }
    reportedCalls = calls;
    for (RuleMonitor rule : monitor.rules()) {
      long longestNanos = rule.count(Counter.WAIT_NANOS_MAX) / MILLISECOND * MILLISECOND;
      Log.line(
          rule.name()
              + " would have held "
              + rule.count(Counter.DELAYED)
              + " of "
              + rule.count(Counter.CALLS)
              + " calls"
              + (longestNanos > 0 ? ", for up to " + Durations.format(longestNanos) : "")
              + "; the server throttled "
              + rule.count(Counter.THROTTLED));
    }
  }
}
