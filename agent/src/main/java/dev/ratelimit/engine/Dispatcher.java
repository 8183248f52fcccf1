package dev.ratelimit.engine;

import dev.ratelimit.headers.Reading;
import dev.ratelimit.limit.Clock;
import dev.ratelimit.rule.RuleSet;
import dev.ratelimit.status.Listener;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Everything that can happen to a call or to the rules, each in one turn of the lock. */
final class Dispatcher {
  private final Clock clock;
  private final Random random;
  private final Lanes lanes;
  private final Flights flights;
  private final Binder binder;
  private final Scheduler scheduler;
  private final Responses responses;
  private final Housekeeping housekeeping;
  private final Turns turns;

  Dispatcher(Rulebook rulebook, Listener listener, Timer timer, Random random, int mostKeys) {
    Alarms alarms = new Alarms();
    Outbox outbox = new Outbox();
    Quotas quotas = new Quotas(timer, mostKeys);
    this.clock = timer;
    this.random = random;
    this.lanes = new Lanes(alarms);
    this.flights = new Flights(quotas);
    this.binder = new Binder(rulebook, quotas, outbox, listener);
    this.scheduler = new Scheduler(alarms, lanes, flights, binder, outbox, listener);
    this.responses = new Responses(flights, binder, scheduler, outbox, listener, timer, random);
    this.housekeeping = new Housekeeping(alarms, lanes, flights, quotas, outbox);
    this.turns = new Turns(timer, alarms, scheduler, outbox);
    rulebook.apply(false);
  }

  Rulebook rulebook() {
    return binder.rulebook();
  }

  /** Returns true if the call may leave now. Otherwise the waiter is woken later. */
  boolean admit(Ticket ticket, Waiter waiter) {
    long now = turns.begin();
    try {
      if (ticket.cancelled) {
        throw new CancellationException();
      }
      if (!prepare(ticket, now) || scheduler.tryTake(ticket, now)) {
        return true;
      }
      scheduler.enqueue(new Ticket.Wait(ticket, waiter, now), now);
      return false;
    } finally {
      turns.end();
    }
  }

  void charge(Ticket ticket) {
    long now = turns.begin();
    try {
      if (prepare(ticket, now)) {
        flights.take(ticket, now);
      }
    } finally {
      turns.end();
    }
  }

  /** Ends the call's wait, and any later one. */
  void cancel(Ticket ticket) {
    long now = turns.begin();
    try {
      ticket.cancelled = true;
      endWait(ticket, now);
    } finally {
      turns.end();
    }
  }

  /** Ends a call that has no response, whether it waits or holds permits. */
  void fail(Ticket ticket, boolean mayHaveSent) {
    long now = turns.begin();
    try {
      endWait(ticket, now);
      if (mayHaveSent) {
        flights.failed(ticket, now);
      } else {
        flights.refund(ticket, now);
      }
    } finally {
      turns.end();
    }
  }

  /** Returns null if the call held no permit. */
  Responses.@Nullable Verdict answered(Ticket ticket, Reading reading, boolean repeatable) {
    long now = turns.begin();
    try {
      boolean sent = ticket.state == Ticket.State.IN_FLIGHT || ticket.state == Ticket.State.STALLED;
      return sent ? responses.answered(ticket, reading, repeatable, now) : null;
    } finally {
      turns.end();
    }
  }

  /** One at a time, since each builds on the last. */
  synchronized void reload(RuleSet rules) {
    Rulebook reloaded = new Rulebook(rules, false, rulebook(), random);
    long now = turns.begin();
    try {
      reloaded.apply(false);
      binder.replace(reloaded);
      scheduler.requeue(lanes.all(), now);
    } finally {
      turns.end();
    }
  }

  void setPausedByHand(Scope scope, boolean paused) {
    turns.begin();
    try {
      scope.pausedByHand = paused;
      lanes.all().forEach(lanes::stir);
    } finally {
      turns.end();
    }
  }

  /** Reads the engine's state at the time that it is given. */
  <T> T read(LongFunction<T> reader) {
    long now = turns.begin();
    try {
      return reader.apply(now);
    } finally {
      turns.end();
    }
  }

  /** For use within {@link #read}. */
  Iterable<Lane> lanes() {
    return lanes.all();
  }

  Clock clock() {
    return clock;
  }

  /** A permit whose outcome was never reported counts as a failed call's. */
  private boolean prepare(Ticket ticket, long now) {
    endWait(ticket, now);
    flights.failed(ticket, now);
    housekeeping.noteCall(now);
    return binder.bind(ticket, now);
  }

  private void endWait(Ticket ticket, long now) {
    if (ticket.wait != null) {
      scheduler.end(ticket.wait, new CancellationException(), now);
    }
  }
}
