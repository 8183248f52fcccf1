package dev.ratelimit.headers;

import java.util.List;

/** A way to write quotas in headers, which several dialects may share. */
interface Syntax {
  /** Adds each window that the dialect's headers state. What is malformed is left out. */
  void read(Dialect dialect, Fields fields, Times times, List<Stated> out);
}
