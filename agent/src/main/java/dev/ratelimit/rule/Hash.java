package dev.ratelimit.rule;

/** A fast 64-bit hash of text that is the same in every JVM. It is not cryptographic. */
final class Hash {
  private Hash() {}

  /** Adds a part of the text and its length, so that where one text ends also counts. */
  static long add(long hash, String text, int start, int end) {
    long state = hash;
    int at = start;
    for (; at + 4 <= end; at += 4) {
      long block =
          text.charAt(at)
              | (long) text.charAt(at + 1) << 16
              | (long) text.charAt(at + 2) << 32
              | (long) text.charAt(at + 3) << 48;
      // A round of xxHash64, which costs half of the full mix below.
      state = Long.rotateLeft(state + block * 0xc2b2ae3d27d4eb4fL, 31) * 0x9e3779b185ebca87L;
    }
    long tail = 0;
    for (; at < end; at++) {
      tail = tail << 16 | text.charAt(at);
    }
    return add(add(state, tail), end - start);
  }

  /** One step of SplitMix64, which spreads each bit over all 64. */
  static long add(long hash, long value) {
    long state = (hash ^ value) + 0x9e3779b97f4a7c15L;
    state = (state ^ (state >>> 30)) * 0xbf58476d1ce4e5b9L;
    state = (state ^ (state >>> 27)) * 0x94d049bb133111ebL;
    return state ^ (state >>> 31);
  }
}
