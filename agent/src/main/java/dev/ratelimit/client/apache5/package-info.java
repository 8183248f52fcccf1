/** Apache HttpClient 5: classic, asynchronous and minimal. */
@NullMarked
package dev.ratelimit.client.apache5;

import org.jspecify.annotations.NullMarked;
