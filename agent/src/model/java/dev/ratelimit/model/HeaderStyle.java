package dev.ratelimit.model;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Map;

/** How a model server states its count. */
public enum HeaderStyle {
  /** A bare 429. */
  NONE,
  /** Only a 429 says anything. */
  RETRY_AFTER,
  /** The reset is seconds from now, rounded up. */
  SECONDS,
  /** The same, rounded down. */
  SECONDS_DOWN,
  /** The reset is Unix time, rounded up. */
  EPOCH,
  /** The reset is ISO 8601 with microseconds, as Measurabl sends it. */
  ISO;

  private static final long SECOND = 1_000_000_000L;

  /** The headers of the response to a request that was counted so. */
  public Map<String, String> headers(ServerQuota.Count count) {
    Map<String, String> headers = new LinkedHashMap<>();
    headers.put(
        "Date",
        DateTimeFormatter.RFC_1123_DATE_TIME.format(
            Instant.ofEpochSecond(0, count.now()).atOffset(ZoneOffset.UTC)));
    long leftNanos = count.resetAt() - count.now();
    if (this != NONE && !count.accepted()) {
      headers.put("Retry-After", secondsUp(leftNanos));
    }
    String reset =
        switch (this) {
          case NONE, RETRY_AFTER -> null;
          case SECONDS -> secondsUp(leftNanos);
          case SECONDS_DOWN -> Long.toString(leftNanos / SECOND);
          case EPOCH -> secondsUp(count.resetAt());
          case ISO -> Instant.ofEpochSecond(0, (count.resetAt() / 1_000 + 1) * 1_000).toString();
        };
    if (reset != null) {
      headers.put("X-RateLimit-Limit", Long.toString(count.limit()));
      headers.put("X-RateLimit-Remaining", Long.toString(count.remaining()));
      headers.put("X-RateLimit-Reset", reset);
    }
    return headers;
  }

  private static String secondsUp(long nanos) {
    return Long.toString((nanos + SECOND - 1) / SECOND);
  }
}
