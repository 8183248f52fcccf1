package dev.ratelimit.engine;

import static dev.ratelimit.rule.Durations.FOREVER;

import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The things that the engine has to do at some later time, in order. */
final class Alarms {
  private final TreeSet<Alarm> set = new TreeSet<>();
  private long lastSerial;
  private long nextAt = FOREVER;

  /** Sets or moves an alarm; {@code FOREVER} clears it. */
  void set(Alarm alarm, long at) {
    if (alarm.at == at) {
      return;
    }
    if (alarm.at < FOREVER) {
      set.remove(alarm);
    }
    alarm.at = Math.min(at, FOREVER);
    if (alarm.at < FOREVER) {
      alarm.serial = ++lastSerial;
      set.add(alarm);
    }
    nextAt = set.isEmpty() ? FOREVER : set.first().at;
  }

  void clear(@Nullable Alarm alarm) {
    if (alarm != null) {
      set(alarm, FOREVER);
    }
  }

  long nextAt() {
    return nextAt;
  }

  /** Rings the earliest alarm if it is due. */
  boolean ringOne(long now) {
    if (nextAt > now) {
      return false;
    }
    Alarm due = set.first();
    clear(due);
    due.ring(now);
    return true;
  }

  abstract static class Alarm implements Comparable<Alarm> {
    private long at = FOREVER;
    private long serial;

    abstract void ring(long now);

    final long at() {
      return at;
    }

    @Override
    public final int compareTo(Alarm other) {
      return at != other.at ? Long.compare(at, other.at) : Long.compare(serial, other.serial);
    }
  }
}
