package dev.ratelimit.store;

import static dev.ratelimit.rule.Durations.FOREVER;
import static dev.ratelimit.rule.Durations.MILLISECOND;

import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/** The accounts that have something to report, now or later. Used under the lock of the books. */
final class Agenda {
  private static final long LEAST_BETWEEN_REVIEWS_NANOS = 20 * MILLISECOND;

  private final Set<Account> changed = new LinkedHashSet<>();

  /** Those that hold permits. */
  private final Set<Account> holding = new HashSet<>();

  private long changedDueAt = FOREVER;
  private long reviewAt = FOREVER;

  /** Returns whether that brings the next report forward. */
  boolean add(Account account, long dueAt) {
    changed.add(account);
    boolean sooner = dueAt < changedDueAt;
    changedDueAt = Math.min(changedDueAt, dueAt);
    return sooner;
  }

  void remove(Account account) {
    changed.remove(account);
    changedDueAt = changed.isEmpty() ? FOREVER : changedDueAt;
  }

  /** Comes back to an account that has reported, if it holds permits. */
  void follow(Account account, long now) {
    if (account.dueAt() < FOREVER) {
      holding.add(account);
      reviewAt = Math.min(reviewAt, Math.max(account.dueAt(), now + LEAST_BETWEEN_REVIEWS_NANOS));
    }
  }

  void hurry() {
    changedDueAt = changed.isEmpty() ? FOREVER : 0;
  }

  boolean hasChanges() {
    return !changed.isEmpty();
  }

  /** When the next report is due. */
  long dueAt(long now) {
    if (now >= reviewAt) {
      review(now);
    }
    return Math.min(changedDueAt, reviewAt);
  }

  /** Moves accounts into a round while it has room. */
  void fill(Round round, long now) {
    for (Iterator<Account> all = changed.iterator(); all.hasNext() && !round.isFull(); ) {
      round.add(all.next(), now);
      all.remove();
    }
    changedDueAt = changed.isEmpty() ? FOREVER : changedDueAt;
  }

  private void review(long now) {
    reviewAt = FOREVER;
    Account[] all = holding.toArray(new Account[0]);
    holding.clear();
    for (Account account : all) {
      if (account.dueAt() <= now) {
        add(account, now);
      } else {
        follow(account, now);
      }
    }
  }
}
