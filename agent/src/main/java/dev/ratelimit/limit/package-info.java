/** The arithmetic of written limits. It computes waits from the time given, and never sleeps. */
@NullMarked
package dev.ratelimit.limit;

import org.jspecify.annotations.NullMarked;
