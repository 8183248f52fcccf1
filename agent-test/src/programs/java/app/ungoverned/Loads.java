package app.ungoverned;

import java.io.IOException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Shows an agent the name of each class in a jar, which so needs none of its dependencies. */
public final class Loads extends ClassLoader {
  private Loads() {}

  /** The arguments are the jar, and a prefix for its classes' names. */
  public static void main(String[] arguments) throws IOException {
    Loads loader = new Loads();
    try (ZipFile jar = new ZipFile(arguments[0])) {
      jar.stream()
          .map(ZipEntry::getName)
          .filter(file -> file.endsWith(".class"))
          .forEach(file -> loader.offer(arguments[1] + file.replace(".class", "")));
    }
  }

  private void offer(String name) {
    try {
      defineClass(name.replace('/', '.'), new byte[1], 0, 1);
    } catch (ClassFormatError expected) {
      // An agent sees a class before the JVM parses it.
    }
  }
}
