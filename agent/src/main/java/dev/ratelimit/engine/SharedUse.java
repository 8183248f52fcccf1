package dev.ratelimit.engine;

import dev.ratelimit.limit.Standing;

/** All JVMs' use of a quota's tightest limit, as the store last told it. */
final class SharedUse {
  final Standing standing;

  /** Until then it says more than this JVM's own count. */
  final long resetAt;

  SharedUse(Standing standing, long now) {
    this.standing = standing;
    this.resetAt = now + standing.resetNanos();
  }
}
