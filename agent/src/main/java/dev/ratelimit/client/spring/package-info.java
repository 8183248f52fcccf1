/** Spring's clients, which give Reactor Netty their headers only once it has a connection. */
@NullMarked
package dev.ratelimit.client.spring;

import org.jspecify.annotations.NullMarked;
