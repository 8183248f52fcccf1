/** What a server has said of one quota, and how long that holds a call. */
@NullMarked
package dev.ratelimit.learn;

import org.jspecify.annotations.NullMarked;
