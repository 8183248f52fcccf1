/** Commons HttpClient 3. */
@NullMarked
package dev.ratelimit.client.commons;

import org.jspecify.annotations.NullMarked;
