/** Reads the agent's argument, and wires the parts together at the first request. */
@NullMarked
package dev.ratelimit.startup;

import org.jspecify.annotations.NullMarked;
