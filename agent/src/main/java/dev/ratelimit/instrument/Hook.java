package dev.ratelimit.instrument;

import org.jspecify.annotations.Nullable;

/** One line of a {@link Client}'s declaration. */
final class Hook {
  final Client client;

  /** The class, from the client's root, with slashes. */
  final String type;

  /** Null for a client that is not governed. */
  final @Nullable String interceptor;

  final String[] signatures;
  final boolean required;

  Hook(
      Client client,
      String type,
      @Nullable String interceptor,
      String[] signatures,
      boolean required) {
    this.client = client;
    this.type = type.replace('.', '/');
    this.interceptor = interceptor;
    this.signatures = signatures;
    this.required = required;
  }
}
