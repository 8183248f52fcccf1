package app.hosts;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

/** Prints an instance of a class twice, from two loaders. Arguments: directory, class. */
public final class Load {
  private Load() {}

  public static void main(String[] arguments) throws Exception {
    for (int copy = 0; copy < 2; copy++) {
      URL[] path = {new File(arguments[0]).toURI().toURL()};
      try (URLClassLoader loader = new URLClassLoader(path, null)) {
        System.out.println(loader.loadClass(arguments[1]).getConstructor().newInstance());
      }
    }
  }
}
