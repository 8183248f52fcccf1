package dev.ratelimit.engine;

import dev.ratelimit.status.Listener;
import java.util.Random;

/** The parts of one engine, wired together. All but the timer are used only within a turn. */
final class Machinery {
  final Timer timer;
  final Quotas quotas;
  final Lanes lanes;
  final Flights flights;
  final Sharing sharing;
  final Binder binder;
  final Scheduler scheduler;
  final Responses responses;
  final Housekeeping housekeeping;
  final Turns turns;

  Machinery(
      Rulebook first,
      Listener listener,
      Store.Opener stores,
      Timer timer,
      Random random,
      int mostKeys) {
    Alarms alarms = new Alarms();
    Outbox outbox = new Outbox();
    this.quotas = new Quotas(timer, mostKeys);
    this.timer = timer;
    this.lanes = new Lanes(alarms);
    this.flights = new Flights(quotas);
    this.sharing = new Sharing(stores, new StoreAnswers(this), outbox);
    this.binder = new Binder(first, quotas, outbox, listener);
    this.scheduler = new Scheduler(alarms, lanes, flights, sharing, binder, outbox, listener);
    this.responses = new Responses(flights, binder, scheduler, outbox, listener, timer, random);
    this.housekeeping = new Housekeeping(alarms, lanes, flights, quotas, outbox);
    this.turns = new Turns(timer, alarms, scheduler, outbox);
  }

  /** Puts rules in force, under the share that the store's health allows, for waiters too. */
  void enact(Rulebook rulebook, long now) {
    sharing.use(rulebook.store);
    if (rulebook.apply(sharing.isWorking())) {
      quotas.refreshAll(now);
    }
    for (Scope scope : rulebook.scopes()) {
      if (scope.common != null) {
        scope.common.refresh(now, timer);
      }
    }
    binder.use(rulebook);
    if (!lanes.all().isEmpty()) {
      scheduler.requeue(lanes.all(), now);
    }
  }
}
