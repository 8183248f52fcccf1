package dev.ratelimit.it.contract;

import java.util.List;

/**
 * One forked JVM: a version of a library on a JDK, called in each of its ways.
 *
 * @param coordinates of the library and of what it runs on
 */
record Run(
    String library, String version, int jdk, List<String> coordinates, List<Client> clients) {
  @Override
  public String toString() {
    return (library + " " + version).strip() + " on JDK " + jdk;
  }
}
