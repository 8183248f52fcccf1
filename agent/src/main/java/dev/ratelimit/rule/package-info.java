/** What a rule file says, and which of its rules a request matches. */
@NullMarked
package dev.ratelimit.rule;

import org.jspecify.annotations.NullMarked;
