package app.hosts;

import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes the JVM's first calls from a class loader that sees nothing but the JDK and its own class
 * path, drops it, and says whether it was collected. Arguments: class, URL, class path entries.
 */
public final class Isolated {
  /** Like a logging context, which any thread that is started during a call would copy. */
  private static final ThreadLocal<Object> INHERITED = new InheritableThreadLocal<>();

  private Isolated() {}

  public static void main(String[] arguments) throws Exception {
    System.out.println(isCollected(fetchInThrowawayLoader(arguments)) ? "collected" : "leaked");
  }

  private static WeakReference<ClassLoader> fetchInThrowawayLoader(String[] arguments)
      throws Exception {
    List<URL> path = new ArrayList<>();
    for (int i = 2; i < arguments.length; i++) {
      path.add(new File(arguments[i]).toURI().toURL());
    }
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    try (URLClassLoader loader = new JdkOnlyLoader(path.toArray(new URL[0]))) {
      thread.setContextClassLoader(loader);
      INHERITED.set(loader);
      System.out.println(
          loader
              .loadClass(arguments[0])
              .getMethod("statuses", String.class)
              .invoke(null, arguments[1]));
      return new WeakReference<>(loader);
    } finally {
      thread.setContextClassLoader(own);
      INHERITED.remove();
    }
  }

  /**
   * Allows for threads of the JDK, such as the keep-alive timer, that hold a loader for a while.
   */
  static boolean isCollected(WeakReference<ClassLoader> loader) throws InterruptedException {
    for (int i = 0; i < 100 && loader.get() != null; i++) {
      System.gc();
      Thread.sleep(200);
    }
    return loader.get() == null;
  }

  private static final class JdkOnlyLoader extends URLClassLoader {
    JdkOnlyLoader(URL[] path) {
      super(path, ClassLoader.getSystemClassLoader().getParent());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (name.matches("(javax?|sun|jdk|org\\.ietf)\\..*")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }
  }
}
