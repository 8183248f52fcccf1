package dev.ratelimit.soak;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.tools.attach.VirtualMachine;
import dev.ratelimit.harness.Fork;
import java.io.IOException;
import java.util.concurrent.Callable;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** What JMX shows of a forked JVM. */
final class Gauges implements AutoCloseable {
  /** Sockets are counted with all other open files. */
  record Sample(long heapKilobytes, long threads, long files, long keys) {}

  private final JMXConnector connector;
  private final MBeanServerConnection server;

  Gauges(Fork app) throws Exception {
    VirtualMachine jvm = VirtualMachine.attach(Long.toString(app.pid()));
    try {
      connector = JMXConnectorFactory.connect(new JMXServiceURL(jvm.startLocalManagementAgent()));
      server = connector.getMBeanServerConnection();
    } finally {
      jvm.detach();
    }
  }

  boolean showsAgent() throws Exception {
    return server.isRegistered(new ObjectName("ratelimit:type=Agent"));
  }

  boolean showsRule(String rule) throws Exception {
    return server.isRegistered(new ObjectName("ratelimit:type=Rule,name=" + rule));
  }

  long ofRule(String rule, String attribute) throws Exception {
    return number("ratelimit:type=Rule,name=" + rule, attribute);
  }

  long internalErrors() throws Exception {
    return number("ratelimit:type=Agent", "InternalErrors");
  }

  void reload() throws Exception {
    server.invoke(new ObjectName("ratelimit:type=Agent"), "reload", null, null);
  }

  Sample sample() throws Exception {
    ObjectName memory = new ObjectName("java.lang:type=Memory");
    server.invoke(memory, "gc", null, null);
    ObjectName old = new ObjectName("java.lang:type=MemoryPool,name=Tenured Gen");
    CompositeData heap = (CompositeData) server.getAttribute(old, "CollectionUsage");
    return new Sample(
        (Long) heap.get("used") / 1024,
        number("java.lang:type=Threading", "ThreadCount"),
        number("java.lang:type=OperatingSystem", "OpenFileDescriptorCount"),
        ofRule("calm", "Keys") + ofRule("rough", "Keys"));
  }

  /** Gives up before the minute after which the engine writes off a silent call by itself. */
  static void until(Callable<Boolean> condition) throws Exception {
    for (int tries = 0; !condition.call(); tries++) {
      assertThat(tries).as("tries").isLessThan(400);
      Thread.sleep(100);
    }
  }

  private long number(String bean, String attribute) throws Exception {
    return ((Number) server.getAttribute(new ObjectName(bean), attribute)).longValue();
  }

  @Override
  public void close() throws IOException {
    connector.close();
  }
}
