/**
 * What all client adapters share. Each package below this one is an adapter, defined by a class
 * loader that sees the client's own classes.
 */
@NullMarked
package dev.ratelimit.client;

import org.jspecify.annotations.NullMarked;
