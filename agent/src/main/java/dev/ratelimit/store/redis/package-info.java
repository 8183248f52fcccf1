/** Records in Redis: one server, behind Sentinel, or in a cluster. */
@NullMarked
package dev.ratelimit.store.redis;

import org.jspecify.annotations.NullMarked;
