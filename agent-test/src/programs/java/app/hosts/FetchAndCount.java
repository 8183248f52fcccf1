package app.hosts;

import java.lang.management.ManagementFactory;
import java.util.TreeSet;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Fetches, and then prints the agent's MBeans and what they have counted. */
public final class FetchAndCount {
  private FetchAndCount() {}

  public static void main(String[] arguments) throws Exception {
    Fetch.main(arguments);
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    ObjectName agent = new ObjectName("ratelimit:type=Agent");
    while (!beans.isRegistered(agent)) {
      Thread.sleep(20);
    }
    System.out.println(new TreeSet<>(beans.queryNames(new ObjectName("ratelimit*:*"), null)));
    System.out.println(
        "sent " + beans.getAttribute(new ObjectName("ratelimit:type=Rule,name=api"), "Sent"));
    System.out.println("errors " + beans.getAttribute(agent, "InternalErrors"));
  }
}
