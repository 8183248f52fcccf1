/** What all JVMs know of one quota, and how it is written down. It does no I/O. */
@NullMarked
package dev.ratelimit.store.record;

import org.jspecify.annotations.NullMarked;
