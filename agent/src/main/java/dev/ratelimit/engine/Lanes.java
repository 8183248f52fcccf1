package dev.ratelimit.engine;

import static dev.ratelimit.rule.Durations.FOREVER;

import dev.ratelimit.status.Counter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Keeps the waiters in their lanes, and the lanes in the lines of their quotas. */
final class Lanes {
  private final Map<Lane.Needs, Lane> lanes = new LinkedHashMap<>();
  private final Queue<Line> toExamine = new ArrayDeque<>();
  private final Alarms alarms;

  Lanes(Alarms alarms) {
    this.alarms = alarms;
  }

  Collection<Lane> all() {
    return lanes.values();
  }

  /** Every waiter of these lanes, in the order of their places. */
  static List<Ticket.Wait> waitsIn(Collection<Lane> some) {
    List<Ticket.Wait> waits = new ArrayList<>();
    for (Lane lane : some) {
      lane.waits().forEach(waits::add);
    }
    waits.sort((a, b) -> Long.compare(a.ticket.place, b.ticket.place));
    return waits;
  }

  /** Drops every lane and line at once, and returns their waiters. */
  List<Ticket.Wait> abandonAll() {
    List<Ticket.Wait> waits = waitsIn(lanes.values());
    for (Lane lane : lanes.values()) {
      for (Quota quota : lane.needs.quotas) {
        alarms.clear(quota.line);
        quota.line = null;
        quota.scope().add(Counter.WAITING, -quota.scope().count(Counter.WAITING));
      }
    }
    waits.forEach(wait -> wait.lane = null);
    lanes.clear();
    toExamine.clear();
    return waits;
  }

  /** The next line in which something has changed. */
  @Nullable Line nextToExamine() {
    Line line = toExamine.poll();
    if (line != null) {
      line.examined();
    }
    return line;
  }

  void add(Ticket.Wait wait, long now) {
    Lane.Needs needs = new Lane.Needs(wait.ticket.claims);
    Lane lane = lanes.get(needs);
    if (lane == null) {
      lane = new Lane(needs);
      lanes.put(needs, lane);
    }
    boolean leads = lane.isLedBy(wait.ticket.place);
    if (leads) {
      withdraw(lane);
    }
    lane.add(wait);
    if (leads) {
      enter(lane);
    }
    wait.lane = lane;
    wait.joinedAt = now;
    wait.pausedAtJoin = lane.pausedNanos(now);
    count(lane, wait.ticket, 1, now);
  }

  /** Takes a waiter out, and books the time for which the server's word has held it. */
  void remove(Ticket.Wait wait, long now) {
    Lane lane = wait.lane;
    if (lane == null) {
      return;
    }
    wait.lane = null;
    wait.held |= now > wait.joinedAt;
    wait.reason = lane.reason;
    wait.ticket.pausedNanos += lane.pausedNanos(now) - wait.pausedAtJoin;
    count(lane, wait.ticket, -1, now);
    boolean leads = lane.isLedBy(wait.ticket.place);
    if (leads) {
      withdraw(lane);
    }
    lane.remove(wait);
    if (lane.size() == 0) {
      close(lane);
    } else if (leads) {
      enter(lane);
    }
  }

  /** Moves a lane to the quota that holds it. */
  void park(Lane lane, Quota quota) {
    if (lane.parkedOn != null) {
      lane.parkedOn.parked.remove(lane);
    }
    lane.dueAt = FOREVER;
    lane.moves++;
    lane.parkedOn = lineOf(quota);
    lane.parkedOn.parked.add(lane);
    stir(lane);
  }

  /** Has each quota of the lane looked at again. */
  void stir(Lane lane) {
    for (Quota quota : lane.needs.quotas) {
      lineOf(quota).stir();
    }
  }

  private void enter(Lane lane) {
    for (Quota quota : lane.needs.quotas) {
      lineOf(quota).lanes.add(lane);
    }
    lane.moves = 0;
    park(lane, lane.parkedOn == null ? lane.needs.quotas[0] : lane.parkedOn.quota);
  }

  private void withdraw(Lane lane) {
    if (lane.size() == 0) {
      return;
    }
    for (Quota quota : lane.needs.quotas) {
      lineOf(quota).lanes.remove(lane);
    }
    if (lane.parkedOn != null) {
      lane.parkedOn.parked.remove(lane);
    }
  }

  private void close(Lane lane) {
    lanes.remove(lane.needs);
    for (Quota quota : lane.needs.quotas) {
      Line line = lineOf(quota);
      if (line.lanes.isEmpty()) {
        alarms.clear(line);
        quota.line = null;
      } else {
        line.stir();
      }
    }
  }

  private void count(Lane lane, Ticket ticket, int change, long now) {
    for (int i = 0; i < lane.needs.quotas.length; i++) {
      Line line = lineOf(lane.needs.quotas[i]);
      line.waiting += change;
      long cost = (long) change * lane.claims()[i].cost;
      line.costWaiting += cost;
      line.costResending += ticket.resending ? cost : 0;
      Scope scope = line.quota.scope();
      scope.notices.noteWaiting(scope.count(Counter.WAITING), now);
      scope.add(Counter.WAITING, change);
    }
  }

  private Line lineOf(Quota quota) {
    if (quota.line == null) {
      quota.line = new Line(quota, toExamine);
    }
    return quota.line;
  }
}
