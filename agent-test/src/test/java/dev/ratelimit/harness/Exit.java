package dev.ratelimit.harness;

/** How a process ended, and all that it wrote. */
public record Exit(int status, String out, String err) {}
