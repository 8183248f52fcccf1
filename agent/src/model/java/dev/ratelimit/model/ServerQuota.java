package dev.ratelimit.model;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** A server's own count of requests, written apart from the agent's. A refusal uses no quota. */
public abstract class ServerQuota {
  /** How servers count. */
  public enum Kind {
    /** Windows that are aligned to the server's clock. */
    FIXED,
    /** A window opens with the first request after the last has ended. */
    FIRST_REQUEST,
    SLIDING_LOG,
    TOKEN_BUCKET;

    public ServerQuota of(long limit, Duration window) {
      return switch (this) {
        case FIXED, FIRST_REQUEST -> new Window(limit, window.toNanos(), this == FIXED);
        case SLIDING_LOG -> new SlidingLog(limit, window.toNanos());
        case TOKEN_BUCKET -> bucket(limit, window, limit);
      };
    }
  }

  /** What the server knows after a request. Times are nanoseconds since its epoch. */
  public record Count(boolean accepted, long limit, long remaining, long now, long resetAt) {}

  /** Filled at so many a window. With a size of burst + 1, it is nginx's limit_req nodelay. */
  public static ServerQuota bucket(long requests, Duration window, long size) {
    return new Bucket(window.toNanos() / requests, size);
  }

  /** Counts a request that arrives now. The caller keeps calls to this in order. */
  public abstract Count count(long now, long cost);

  private static final class Window extends ServerQuota {
    private final long limit;
    private final long length;
    private final boolean aligned;
    private long endsAt;
    private long used;

    Window(long limit, long length, boolean aligned) {
      this.limit = limit;
      this.length = length;
      this.aligned = aligned;
    }

    @Override
    public Count count(long now, long cost) {
      if (now >= endsAt) {
        endsAt = (aligned ? now / length * length : now) + length;
        used = 0;
      }
      boolean accepted = used + cost <= limit;
      used += accepted ? cost : 0;
      return new Count(accepted, limit, limit - used, now, endsAt);
    }
  }

  private static final class SlidingLog extends ServerQuota {
    private final long limit;
    private final long length;
    private final Deque<Long> log = new ArrayDeque<>();

    SlidingLog(long limit, long length) {
      this.limit = limit;
      this.length = length;
    }

    @Override
    public Count count(long now, long cost) {
      while (!log.isEmpty() && log.peekFirst() <= now - length) {
        log.removeFirst();
      }
      boolean accepted = log.size() + cost <= limit;
      for (int i = 0; accepted && i < cost; i++) {
        log.addLast(now);
      }
      long oldest = log.isEmpty() ? now : log.peekFirst();
      return new Count(accepted, limit, limit - log.size(), now, oldest + length);
    }
  }

  private static final class Bucket extends ServerQuota {
    private final long tokenNanos;
    private final long size;
    private long level;
    private long filledAt;

    Bucket(long tokenNanos, long size) {
      this.tokenNanos = tokenNanos;
      this.size = size;
    }

    @Override
    public Count count(long now, long cost) {
      level = Math.max(0, level - (now - filledAt));
      filledAt = now;
      boolean accepted = level + cost * tokenNanos <= size * tokenNanos;
      level += accepted ? cost * tokenNanos : 0;
      return new Count(accepted, size, (size * tokenNanos - level) / tokenNanos, now, now + level);
    }
  }
}
