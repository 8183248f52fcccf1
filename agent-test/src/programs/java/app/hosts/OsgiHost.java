package app.hosts;

import java.io.File;
import java.util.Collections;
import java.util.ServiceLoader;
import org.osgi.framework.Bundle;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.launch.FrameworkFactory;

/** Installs the given bundles in the framework on the class path, and starts the last. */
public final class OsgiHost {
  private OsgiHost() {}

  public static void main(String[] arguments) throws Exception {
    Framework framework =
        ServiceLoader.load(FrameworkFactory.class)
            .iterator()
            .next()
            .newFramework(Collections.singletonMap("felix.bootdelegation.implicit", "false"));
    framework.start();
    try {
      Bundle last = null;
      for (String file : arguments) {
        last = framework.getBundleContext().installBundle(new File(file).toURI().toString());
      }
      last.start();
    } finally {
      framework.stop();
      framework.waitForStop(0);
    }
  }
}
