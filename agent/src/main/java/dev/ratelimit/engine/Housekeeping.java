package dev.ratelimit.engine;

import static dev.ratelimit.rule.Durations.FOREVER;
import static dev.ratelimit.rule.Durations.SECOND;

import java.util.HashMap;
import java.util.Map;

/** The engine's rounds: stalled calls, expired keys, and waits that need explaining. */
final class Housekeeping extends Alarms.Alarm {
  private static final long BUSY_NANOS = SECOND / 2;
  private static final long IDLE_NANOS = 5 * SECOND;

  private final Alarms alarms;
  private final Lanes lanes;
  private final Flights flights;
  private final Quotas quotas;
  private final Outbox outbox;

  Housekeeping(Alarms alarms, Lanes lanes, Flights flights, Quotas quotas, Outbox outbox) {
    this.alarms = alarms;
    this.lanes = lanes;
    this.flights = flights;
    this.quotas = quotas;
    this.outbox = outbox;
  }

  /** Makes sure that a round comes soon. */
  void noteCall(long now) {
    if (at() > now + BUSY_NANOS) {
      alarms.set(this, now + BUSY_NANOS);
    }
  }

  @Override
  void ring(long now) {
    alarms.set(this, now + BUSY_NANOS);
    flights.review(now);
    reviewWaiters(now);
    boolean hasKeys = quotas.expire(now);
    if (flights.isEmpty() && lanes.all().isEmpty()) {
      alarms.set(this, hasKeys ? now + IDLE_NANOS : FOREVER);
    }
  }

  private void reviewWaiters(long now) {
    Map<Scope, Line> longest = new HashMap<>();
    for (Lane lane : lanes.all()) {
      for (Quota quota : lane.needs.quotas) {
        quotas.keep(quota, now);
      }
      Line line = lane.parkedOn;
      if (line != null) {
        Scope rule = line.quota.scope().ofRule();
        Line other = longest.get(rule);
        if (rule.notices.owesExplanation(now) && (other == null || line.waiting > other.waiting)) {
          longest.put(rule, line);
        }
      }
    }
    for (Map.Entry<Scope, Line> owed : longest.entrySet()) {
      Scope rule = owed.getKey();
      Line line = owed.getValue();
      rule.notices.explain(rule, new QuotaSnapshot(line.quota, line.label(), now), now, outbox);
    }
  }
}
