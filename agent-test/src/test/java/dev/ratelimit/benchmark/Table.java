package dev.ratelimit.benchmark;

import static java.util.stream.Collectors.joining;

import java.io.PrintStream;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;

/** A Markdown table whose rows are printed as they are measured. */
final class Table {
  private final PrintStream out;

  Table(PrintStream out, String... headings) {
    this.out = out;
    out.println();
    row((Object[]) headings);
    out.println("|---".repeat(headings.length) + "|");
  }

  void row(Object... cells) {
    out.println(Arrays.stream(cells).map(String::valueOf).collect(joining(" | ", "| ", " |")));
  }

  static String cell(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }

  static double median(Collection<Double> values) {
    double[] sorted = values.stream().mapToDouble(value -> value).sorted().toArray();
    return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
  }
}
