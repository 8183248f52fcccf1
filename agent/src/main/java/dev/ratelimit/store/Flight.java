package dev.ratelimit.store;

import dev.ratelimit.engine.Lease;

/** A lease, with the account of each of its parts. */
final class Flight {
  final Lease lease;
  final Account[] accounts;

  /** The watch's tick at which it began to ask. */
  final long askedAtTick;

  private long sentAt;

  Flight(Lease lease, Account[] accounts, long askedAtTick) {
    this.lease = lease;
    this.accounts = accounts;
    this.askedAtTick = askedAtTick;
  }

  Lease.Part part(int index) {
    return lease.parts().get(index);
  }

  void take(long now) {
    sentAt = now;
    for (int i = 0; i < accounts.length; i++) {
      accounts[i].take(now, part(i).cost());
    }
  }

  void settle(long now, long countedBy) {
    for (int i = 0; i < accounts.length; i++) {
      accounts[i].settle(now, sentAt, countedBy, part(i).cost());
    }
  }

  void refund(long now) {
    for (int i = 0; i < accounts.length; i++) {
      accounts[i].refund(now, sentAt, part(i).cost());
    }
  }
}
