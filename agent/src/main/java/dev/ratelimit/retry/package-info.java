/** Whether a throttled request may be sent again. */
@NullMarked
package dev.ratelimit.retry;

import org.jspecify.annotations.NullMarked;
