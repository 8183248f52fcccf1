package app.hosts;

import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** A bundle that fetches the URL in a system property when it starts. */
public final class FetchOnActivate implements BundleActivator {
  @Override
  public void start(BundleContext context) throws Exception {
    System.out.println(ApacheFetch.statuses(System.getProperty("url")));
  }

  @Override
  public void stop(BundleContext context) {}
}
