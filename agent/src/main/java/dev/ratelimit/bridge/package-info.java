/** All of the agent that instrumented classes see. */
@NullMarked
package dev.ratelimit.bridge;

import org.jspecify.annotations.NullMarked;
