/** Puts hooks into HTTP clients as their classes load, and connects each hook to its adapter. */
@NullMarked
package dev.ratelimit.instrument;

import org.jspecify.annotations.NullMarked;
