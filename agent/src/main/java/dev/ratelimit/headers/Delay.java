package dev.ratelimit.headers;

/** The time until a moment that a header names, and how the header put it. */
final class Delay {
  static final Delay UNKNOWN = new Delay(-1, false, false);

  final long nanos;
  final boolean coarse;
  final boolean absolute;

  Delay(long nanos, boolean coarse, boolean absolute) {
    this.nanos = nanos;
    this.coarse = coarse;
    this.absolute = absolute;
  }

  /** So long from now; unknown if negative. */
  static Delay of(long nanos, boolean coarse) {
    return nanos < 0 ? UNKNOWN : new Delay(nanos, coarse, false);
  }

  boolean known() {
    return nanos >= 0;
  }

  Delay orLonger(Delay other) {
    return other.nanos > nanos ? other : this;
  }
}
