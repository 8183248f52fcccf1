/** Apache HttpClient 4, and HttpAsyncClient, which shares its messages. */
@NullMarked
package dev.ratelimit.client.apache4;

import org.jspecify.annotations.NullMarked;
