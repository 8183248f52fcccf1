/** Records waits and retries with JDK Flight Recorder, where the JVM has it. */
@NullMarked
package dev.ratelimit.jfr;

import org.jspecify.annotations.NullMarked;
