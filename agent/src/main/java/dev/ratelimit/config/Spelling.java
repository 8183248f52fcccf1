package dev.ratelimit.config;

import java.util.Collection;

/** Decides what an error message may quote, and what it suggests instead. */
final class Spelling {
  private static final int LONGEST_COMPARED = 200;

  private Spelling() {}

  /**
   * The text in quotes after a space, or "" if it does not look like a name. In a broken file a
   * credential can stand anywhere.
   */
  static String quoteName(String text) {
    int digits = 0;
    int capitals = 0;
    int small = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (!Character.isLetterOrDigit(c) && "_-.$ ".indexOf(c) < 0) {
        return "";
      }
      digits += Character.isDigit(c) ? 1 : 0;
      capitals += Character.isUpperCase(c) ? 1 : 0;
      small += Character.isLowerCase(c) ? 1 : 0;
    }
    boolean name = text.length() <= 32 && digits <= 2 && (small == 0 || capitals * 2 <= small);
    return name ? " \"" + text + "\"" : "";
  }

  /** The end of a message: the valid name that was probably meant, or else all of them. */
  static String advice(String written, Collection<String> valid) {
    String nearest = nearest(written, valid);
    if (isClose(written, nearest)) {
      return "; did you mean \"" + nearest + "\"?";
    }
    return valid.size() > 24
        ? "; the nearest is \"" + nearest + "\""
        : "; the nearest is \"" + nearest + "\", of " + String.join(", ", valid);
  }

  /** Whether the text is so like a valid name that it cannot be a secret. */
  static boolean isSlip(String written, Collection<String> valid) {
    return isClose(written, nearest(written, valid));
  }

  private static boolean isClose(String written, String name) {
    return distance(written, name) <= Math.max(2, name.length() / 3);
  }

  private static String nearest(String written, Collection<String> valid) {
    String nearest = "";
    int least = Integer.MAX_VALUE;
    for (String name : valid) {
      int distance = distance(written, name);
      if (distance < least) {
        least = distance;
        nearest = name;
      }
    }
    return nearest;
  }

  /** Levenshtein's, whatever the letter case. */
  private static int distance(String from, String to) {
    if (from.length() > LONGEST_COMPARED) {
      return from.length();
    }
    int[] row = new int[to.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (from.regionMatches(true, i, to, j - 1, 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
