/** OkHttp 3, 4 and 5. */
@NullMarked
package dev.ratelimit.client.okhttp;

import org.jspecify.annotations.NullMarked;
