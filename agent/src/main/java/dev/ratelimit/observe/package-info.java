/** Watches calls without changing them, reports on them and drafts rules. */
@NullMarked
package dev.ratelimit.observe;

import org.jspecify.annotations.NullMarked;
