package dev.ratelimit.it.operating;

import com.sun.tools.attach.VirtualMachine;
import dev.ratelimit.harness.Fork;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A JMX console, attached to a forked JVM. It has none of the agent's classes. */
final class Console implements AutoCloseable {
  static final String AGENT = "ratelimit:type=Agent";
  static final String BILLING = "ratelimit:type=Rule,name=billing";

  private static final Duration HUNG = Duration.ofMinutes(1);

  private final JMXConnector connector;
  final MBeanServerConnection server;

  /** Waits for the agent's bean. */
  Console(Fork app) throws Exception {
    VirtualMachine jvm = VirtualMachine.attach(Long.toString(app.pid()));
    try {
      connector = JMXConnectorFactory.connect(new JMXServiceURL(jvm.startLocalManagementAgent()));
      server = connector.getMBeanServerConnection();
      until(
          "the beans", () -> "published".equals(jvm.getSystemProperties().get("ratelimit.agent")));
    } finally {
      jvm.detach();
    }
  }

  boolean has(String bean) throws Exception {
    return server.isRegistered(new ObjectName(bean));
  }

  Object get(String bean, String attribute) throws Exception {
    return server.getAttribute(new ObjectName(bean), attribute);
  }

  Object invoke(String bean, String operation) throws Exception {
    return server.invoke(new ObjectName(bean), operation, null, null);
  }

  void await(String bean, String attribute, Object value) throws Exception {
    until(attribute + " to be " + value, () -> has(bean) && value.equals(get(bean, attribute)));
  }

  static void until(String what, Callable<Boolean> condition) throws Exception {
    long startNanos = System.nanoTime();
    while (!condition.call()) {
      if (System.nanoTime() - startNanos > HUNG.toNanos()) {
        throw new AssertionError("Waited in vain for " + what);
      }
      Thread.sleep(25);
    }
  }

  @Override
  public void close() throws IOException {
    connector.close();
  }
}
