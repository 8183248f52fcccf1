/** Shows the agent and its rules as MXBeans. */
@NullMarked
package dev.ratelimit.jmx;

import org.jspecify.annotations.NullMarked;
