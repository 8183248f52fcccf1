package dev.ratelimit.store;

import static dev.ratelimit.rule.Durations.MILLISECOND;

import dev.ratelimit.store.record.QuotaRecord;
import dev.ratelimit.store.record.Verdict;
import org.jspecify.annotations.Nullable;

/** The decision on one call. It counts once the records that it has changed are in the store. */
final class Answer {
  /** With each refusal in a row the least time until the next question doubles, up to 128 ms. */
  private static final int MOST_DOUBLINGS = 7;

  final Flight flight;
  private @Nullable Verdict refusal;
  private int refusedPart;
  private int doublings;
  private long askAgainNanos;

  /** Takes the permits of all the call's parts, or of none and queues for them. */
  Answer(Flight flight, QuotaRecord.Seat[] seats) {
    this.flight = flight;
    Verdict[] verdicts = new Verdict[seats.length];
    for (int i = 0; i < seats.length; i++) {
      verdicts[i] = seats[i].weigh(flight.part(i).cost(), flight.part(i).heedsServer());
      if (verdicts[i].holds() && (refusal == null || verdicts[i].dueNanos() > refusal.dueNanos())) {
        refusal = verdicts[i];
        refusedPart = i;
      }
    }
    if (refusal != null) {
      doublings = Math.min(MOST_DOUBLINGS, flight.accounts[refusedPart].refusals);
      askAgainNanos = Math.max(refusal.askAgainNanos(), MILLISECOND << doublings);
    }
    for (int i = 0; i < seats.length; i++) {
      int cost = flight.part(i).cost();
      long backlog = flight.part(i).backlog();
      if (refusal == null) {
        seats[i].take(cost, backlog);
      } else {
        seats[i].queue(cost, backlog, verdicts[i], refusal.dueNanos(), askAgainNanos);
      }
      flight.part(i).show(seats[i].standing());
    }
  }

  boolean isGrant() {
    return refusal == null;
  }

  /** Tells the engine. */
  void give() {
    if (refusal == null) {
      for (Account account : flight.accounts) {
        account.refusals = 0;
      }
      flight.lease.granted();
    } else {
      flight.accounts[refusedPart].refusals = doublings + 1;
      flight.lease.refused(
          flight.part(refusedPart), refusal.atLeastNanos(), askAgainNanos, refusal.isByServer());
    }
  }
}
