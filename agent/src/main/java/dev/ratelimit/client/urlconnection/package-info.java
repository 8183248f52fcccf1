/** The adapter for {@link java.net.HttpURLConnection}, over HTTP and HTTPS. */
@NullMarked
package dev.ratelimit.client.urlconnection;

import org.jspecify.annotations.NullMarked;
