/** Reactor Netty, which Spring's WebClient runs on. */
@NullMarked
package dev.ratelimit.client.reactor;

import org.jspecify.annotations.NullMarked;
