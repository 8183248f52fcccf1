package dev.ratelimit.store;

import static dev.ratelimit.rule.Durations.MILLISECOND;
import static dev.ratelimit.rule.Durations.SECOND;

import dev.ratelimit.engine.Lease;
import dev.ratelimit.engine.Lesson;
import dev.ratelimit.engine.Store;
import dev.ratelimit.limit.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The store as the engine sees it: this JVM's accounts, and the calls that await an answer. Nothing
 * is queued but those calls, so an outage of any length takes no more memory than the quotas do.
 * Nobody does I/O or calls the engine under its lock.
 */
final class Books implements Store {
  /** An outcome keeps its own time, so it can wait to travel with the next call's question. */
  private static final long LINGER_NANOS = 5 * MILLISECOND;

  private static final long FORGET_EVERY_NANOS = 30 * SECOND;

  private final Map<Account.Name, Account> accounts = new HashMap<>();
  private final Map<Lease, Flight> flights = new HashMap<>();
  private final Set<Flight> asking = new LinkedHashSet<>();
  private final Agenda agenda = new Agenda();
  private final Clock clock;
  private final Runnable wakeWorker;
  private final Runnable wakeWatch;
  private long forgetAt;
  private long lingerNanos = LINGER_NANOS;
  private long tick;
  private boolean isWatched;
  private boolean roundIsOut;
  private boolean closed;

  Books(Clock clock, Runnable wakeWorker, Runnable wakeWatch) {
    this.clock = clock;
    this.wakeWorker = wakeWorker;
    this.wakeWatch = wakeWatch;
  }

  @Override
  public void ask(Lease lease) {
    synchronized (this) {
      asking.add(open(lease));
      rouseWatch();
    }
    wakeWorker.run();
  }

  @Override
  public synchronized void charge(Lease lease) {
    long now = clock.nanos();
    Flight flight = open(lease);
    flight.take(now);
    changed(flight, now);
  }

  @Override
  public synchronized void settle(Lease lease, long countedInNanos) {
    long now = clock.nanos();
    Flight flight = end(lease);
    flight.settle(now, now + countedInNanos);
    changed(flight, now + lingerNanos);
  }

  @Override
  public synchronized void refund(Lease lease) {
    // The answer may be on its way, and have been a refusal.
    if (flights.containsKey(lease)) {
      long now = clock.nanos();
      Flight flight = end(lease);
      if (!asking.remove(flight)) {
        flight.refund(now);
        changed(flight, now + lingerNanos);
      }
    }
  }

  @Override
  public synchronized void tell(Lease.Part home, Lesson lesson) {
    long now = clock.nanos();
    Account account = accountOf(home);
    account.learn(lesson, now);
    changed(account, lesson.pausedNanos() > 0 ? now : now + lingerNanos);
  }

  @Override
  public synchronized void close() {
    closed = true;
    hurry();
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** From now on everything is reported at once. */
  synchronized void hurry() {
    lingerNanos = 0;
    agenda.hurry();
    wakeWorker.run();
  }

  synchronized boolean isReported() {
    return !roundIsOut && !agenda.hasChanges();
  }

  synchronized boolean hasFlights() {
    return !flights.isEmpty();
  }

  synchronized int accounts() {
    return accounts.size();
  }

  /** When the next round is due. */
  synchronized long dueAt(long now) {
    forget(now);
    long dueAt = agenda.dueAt(now);
    return asking.isEmpty() ? dueAt : now;
  }

  /** Fills a round, with the calls that wait first. It must then be confirmed or taken back. */
  synchronized void fill(Round round) {
    long now = clock.nanos();
    roundIsOut = true;
    for (Iterator<Flight> all = asking.iterator(); all.hasNext() && !round.isFull(); ) {
      Flight flight = all.next();
      for (Account account : flight.accounts) {
        agenda.remove(account);
        round.add(account, now);
      }
      round.add(flight);
    }
    agenda.fill(round, now);
    round.noteLeftOver(agenda.hasChanges());
  }

  synchronized void takeBack(Round round) {
    roundIsOut = false;
    for (Account account : round.accounts()) {
      agenda.add(account, 0);
    }
  }

  /** Notes that a round is in the store, and returns its answers that are still awaited. */
  synchronized List<Answer> confirm(Round round) {
    long now = clock.nanos();
    roundIsOut = false;
    List<Answer> awaited = new ArrayList<>();
    for (Answer answer : round.answers()) {
      Flight flight = answer.flight;
      if (!asking.remove(flight)) {
        // The record may hold permits that nobody wants any more.
        changed(flight, now);
        continue;
      }
      if (answer.isGrant()) {
        flight.take(now);
      } else {
        end(flight.lease);
      }
      awaited.add(answer);
    }
    for (Account account : round.accounts()) {
      account.confirm(now);
      agenda.follow(account, now);
    }
    return awaited;
  }

  /** Has every account report, since the store may have lost what it was told. */
  synchronized void reportAll() {
    for (Account account : accounts.values()) {
      account.repeatLesson();
      agenda.add(account, 0);
    }
  }

  /** Gives up on the calls that await an answer, and returns them. */
  synchronized List<Flight> abandon() {
    List<Flight> abandoned = new ArrayList<>(asking);
    asking.clear();
    for (Flight flight : abandoned) {
      end(flight.lease);
    }
    return abandoned;
  }

  /** Sets the watch's tick, and returns that at which the oldest call asked; else this one. */
  synchronized long oldestAskAt(long watchTick) {
    tick = watchTick;
    isWatched = true;
    return asking.isEmpty() ? tick : asking.iterator().next().askedAtTick;
  }

  /** Lets the watch sleep until it is roused, unless a call waits. */
  synchronized boolean letWatchSleep() {
    isWatched = !asking.isEmpty();
    return !isWatched;
  }

  synchronized void rouseWatch() {
    if (!isWatched) {
      isWatched = true;
      wakeWatch.run();
    }
  }

  private Flight open(Lease lease) {
    Account[] named = new Account[lease.parts().size()];
    for (int i = 0; i < named.length; i++) {
      named[i] = accountOf(lease.parts().get(i));
      named[i].leases++;
    }
    Flight flight = new Flight(lease, named, tick);
    flights.put(lease, flight);
    return flight;
  }

  private Flight end(Lease lease) {
    Flight flight = Objects.requireNonNull(flights.remove(lease));
    for (Account account : flight.accounts) {
      account.leases--;
    }
    return flight;
  }

  private Account accountOf(Lease.Part part) {
    Account.Name name = new Account.Name(part);
    Account account = accounts.get(name);
    if (account == null) {
      // The worker does this too, but may be stuck.
      forget(clock.nanos());
      account = new Account(part, clock);
      accounts.put(name, account);
    }
    account.use(part);
    return account;
  }

  private void changed(Flight flight, long dueAt) {
    for (Account account : flight.accounts) {
      changed(account, dueAt);
    }
  }

  private void changed(Account account, long dueAt) {
    if (agenda.add(account, dueAt)) {
      wakeWorker.run();
    }
  }

  private void forget(long now) {
    if (now < forgetAt) {
      return;
    }
    forgetAt = now + FORGET_EVERY_NANOS;
    for (Iterator<Account> all = accounts.values().iterator(); all.hasNext(); ) {
      Account account = all.next();
      if (!account.matters(now)) {
        all.remove();
        agenda.remove(account);
      }
    }
  }
}
