/** The entry points: the only classes of the jar that the application's class path shows. */
@NullMarked
package dev.ratelimit.premain;

import org.jspecify.annotations.NullMarked;
