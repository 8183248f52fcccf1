package app.hosts;

import java.io.File;
import java.lang.ref.WeakReference;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Deploys a war twice, and says each time whether undeploying it freed its class loader. */
public final class TomcatHost {
  private TomcatHost() {}

  public static void main(String[] arguments) throws Exception {
    new File("webapps").mkdir();
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(".");
    tomcat.setAddDefaultWebXmlToWebapp(false);
    tomcat.getHost();
    tomcat.start();
    for (int i = 0; i < 2; i++) {
      System.out.println(
          Isolated.isCollected(deploy(tomcat, arguments[0])) ? "collected" : "leaked");
    }
    tomcat.stop();
    tomcat.destroy();
  }

  private static WeakReference<ClassLoader> deploy(Tomcat tomcat, String war) {
    Context application = tomcat.addWebapp("/app", war);
    ClassLoader loader = application.getLoader().getClassLoader();
    tomcat.getHost().removeChild(application);
    return new WeakReference<>(loader);
  }
}
