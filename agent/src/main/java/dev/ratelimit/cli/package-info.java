/** The commands of {@code java -jar ratelimit.jar}. The agent never loads them. */
@NullMarked
package dev.ratelimit.cli;

import org.jspecify.annotations.NullMarked;
