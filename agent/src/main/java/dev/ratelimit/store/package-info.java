/** Shares quotas with other JVMs: this JVM's books, and the threads that report them. */
@NullMarked
package dev.ratelimit.store;

import org.jspecify.annotations.NullMarked;
