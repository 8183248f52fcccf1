package dev.ratelimit.instrument;

import java.lang.ref.WeakReference;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Defines adapters as a child of a client's class loader, so that they can name the client's types.
 * Only the hooked classes hold it strongly, so it goes when their application does.
 */
final class AdapterLoader extends ClassLoader {
  static final String ADAPTERS = "dev.ratelimit.client.";

  private static final ClassLoader AGENT = AdapterLoader.class.getClassLoader();
  private static final ProtectionDomain DOMAIN = AdapterLoader.class.getProtectionDomain();
  private static final Map<ClassLoader, Map<String, WeakReference<AdapterLoader>>> LOADERS =
      new WeakHashMap<>();

  private final String writtenRoot;
  private final String actualRoot;

  private AdapterLoader(ClassLoader parent, Target target) {
    super(parent);
    this.writtenRoot = target.client.root;
    this.actualRoot = target.root;
  }

  /**
   * The same loader for all classes of one copy of a client, whose hooks so share their statics.
   */
  static synchronized ClassLoader of(Class<?> hooked, Target target) {
    ClassLoader parent = hooked.getClassLoader();
    if (target.client.isInJdk()) {
      return AGENT;
    }
    Map<String, WeakReference<AdapterLoader>> byRoot = LOADERS.get(parent);
    if (byRoot == null) {
      byRoot = new HashMap<>();
      LOADERS.put(parent, byRoot);
    }
    WeakReference<AdapterLoader> known = byRoot.get(target.root);
    AdapterLoader loader = known == null ? null : known.get();
    if (loader == null) {
      loader = new AdapterLoader(parent, target);
      byRoot.put(target.root, new WeakReference<>(loader));
    }
    return loader;
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.startsWith("dev.ratelimit.")) {
      return super.loadClass(name, resolve);
    }
    if (!name.startsWith(ADAPTERS) || name.indexOf('.', ADAPTERS.length()) < 0) {
      return AGENT.loadClass(name);
    }
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    byte[] bytes = ClassFiles.read(name, writtenRoot, actualRoot);
    return defineClass(name, bytes, 0, bytes.length, DOMAIN);
  }
}
