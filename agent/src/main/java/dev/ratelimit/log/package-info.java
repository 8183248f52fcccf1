/** The agent's lines for the operator, and its count of its own faults. */
@NullMarked
package dev.ratelimit.log;

import org.jspecify.annotations.NullMarked;
