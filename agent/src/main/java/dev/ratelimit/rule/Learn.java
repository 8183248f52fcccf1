package dev.ratelimit.rule;

/** What a server's quota headers may do to a written limit. */
public enum Learn {
  /** They can only slow calls down. */
  TIGHTEN,
  /** The limit that they state replaces the written one, up or down. */
  FOLLOW,
  /** They are not read. */
  OFF
}
