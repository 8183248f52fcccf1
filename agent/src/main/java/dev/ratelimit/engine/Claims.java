package dev.ratelimit.engine;

import dev.ratelimit.status.Counter;

/** All that a request needs, under one version of the rules. */
final class Claims {
  final Rulebook rulebook;
  final Claim[] all;

  /** The first matched route's, else the first matched rule's. Responses teach it alone. */
  final Claim home;

  final int priority;
  final long maxWaitNanos;

  Claims(Rulebook rulebook, Claim[] all, Claim home, int priority, long maxWaitNanos) {
    this.rulebook = rulebook;
    this.all = all;
    this.home = home;
    this.priority = priority;
    this.maxWaitNanos = maxWaitNanos;
  }

  void add(Counter counter, long amount) {
    for (Claim claim : all) {
      claim.scope.add(counter, amount);
    }
  }

  boolean includes(Scope scope) {
    for (Claim claim : all) {
      if (claim.scope == scope) {
        return true;
      }
    }
    return false;
  }
}
