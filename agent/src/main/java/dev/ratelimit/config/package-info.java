/** Reads rule files and presets, and says exactly what is wrong with a bad one. */
@NullMarked
package dev.ratelimit.config;

import org.jspecify.annotations.NullMarked;
