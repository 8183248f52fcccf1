/** Reads what a response says about the server's quota. */
@NullMarked
package dev.ratelimit.headers;

import org.jspecify.annotations.NullMarked;
