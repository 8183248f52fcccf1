/** Where records are kept. A backend compares and replaces them, and decides nothing. */
@NullMarked
package dev.ratelimit.store.backend;

import org.jspecify.annotations.NullMarked;
