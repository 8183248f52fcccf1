/** Decides when each call is sent, and whether it is sent again. It knows no HTTP client. */
@NullMarked
package dev.ratelimit.engine;

import org.jspecify.annotations.NullMarked;
