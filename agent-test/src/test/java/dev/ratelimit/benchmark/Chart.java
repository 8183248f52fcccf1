package dev.ratelimit.benchmark;

import static dev.ratelimit.benchmark.Table.cell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Draws 429s against job time as SVG: a dot for a fresh limiter, and a ring for an idle one. */
final class Chart {
  private static final String[] COLOURS = {
    "#000000", "#d55e00", "#e69f00", "#b8a800", "#0072b2", "#009e73", "#cc79a7", "#56b4e9",
    "#7b4fd0"
  };
  private static final String TEXT = "<text x='%.0f' y='%.0f' text-anchor='%s'>%s</text>%n";
  private static final String LINE = "<path d='M%.0f %.0fL%.0f %.0f' stroke='%s'/>%n";
  private static final String DOT =
      "<circle cx='%.0f' cy='%.0f' r='5' stroke='%s' stroke-width='2' fill='%s'/>%n";

  record Point(String limiter, boolean idle, double seconds, double refusals) {}

  private Chart() {}

  static void write(List<Point> points, Path file) throws IOException {
    StringBuilder svg = new StringBuilder();
    svg.append(
        "<svg xmlns='http://www.w3.org/2000/svg' width='780' height='400' font-family='sans-serif'"
            + " font-size='13'>\n");
    svg.append("<rect width='780' height='400' fill='white'/>\n");
    for (int refusals = 0; refusals <= 25; refusals += 5) {
      svg.append(cell(LINE, x(5), y(refusals), x(9), y(refusals), "#ddd"));
      svg.append(cell(TEXT, x(5) - 8, y(refusals) + 4, "end", refusals));
    }
    for (int seconds = 5; seconds <= 9; seconds++) {
      svg.append(cell(LINE, x(seconds), y(0), x(seconds), y(25), seconds == 6 ? "#888" : "#ddd"));
      svg.append(cell(TEXT, x(seconds), y(0) + 22, "middle", seconds));
    }
    svg.append(
        cell(
            TEXT,
            20.0,
            24.0,
            "start",
            "429s in a job of 100 calls at 25 per 2 s, mean of four kinds of server"));
    svg.append(
        cell(
            TEXT,
            x(7),
            y(0) + 42,
            "middle",
            "Job time in seconds (6 is the least that the quota allows)"));
    List<String> limiters = points.stream().map(Point::limiter).distinct().toList();
    for (Point point : points) {
      int index = limiters.indexOf(point.limiter());
      String colour = COLOURS[index % COLOURS.length];
      svg.append(
          cell(
              DOT,
              x(point.seconds()),
              y(point.refusals()),
              colour,
              point.idle() ? "none" : colour));
      if (!point.idle()) {
        svg.append(cell(DOT, 535.0, 56.0 + 24 * index, colour, colour));
        svg.append(cell(TEXT, 548.0, 60.0 + 24 * index, "start", point.limiter()));
      }
    }
    svg.append(cell(TEXT, 528.0, y(0) - 20, "start", "Dot: a fresh limiter"));
    svg.append(cell(TEXT, 528.0, y(0), "start", "Ring: one that has been idle"));
    Files.writeString(file, svg.append("</svg>\n"));
  }

  private static double x(double seconds) {
    return 50 + (seconds - 5) * 113;
  }

  private static double y(double refusals) {
    return 345 - refusals * 12;
  }
}
