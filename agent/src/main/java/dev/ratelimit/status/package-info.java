/** What the engine shows of itself to JMX, JFR and reports. */
@NullMarked
package dev.ratelimit.status;

import org.jspecify.annotations.NullMarked;
