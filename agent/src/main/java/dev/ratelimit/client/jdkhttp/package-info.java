/** The adapter for the HttpClient of java.net.http, which Java 11 added. */
@NullMarked
package dev.ratelimit.client.jdkhttp;

import org.jspecify.annotations.NullMarked;
