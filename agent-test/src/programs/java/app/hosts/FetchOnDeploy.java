package app.hosts;

import java.io.IOException;
import java.io.UncheckedIOException;
import javax.servlet.ServletContextEvent;
import javax.servlet.ServletContextListener;

/** A web application that fetches the URL in a system property when it is deployed. */
public final class FetchOnDeploy implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    try {
      System.out.println(ApacheFetch.statuses(System.getProperty("url")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
