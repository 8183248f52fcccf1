package app.hosts;

import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * Puts 10,000 calls behind a spent quota, calls another URL meanwhile, and then cancels them.
 * Arguments: how to call, the governed URL, the other URL.
 */
public final class Crowd {
  private static final int CALLS = 10_000;

  private Crowd() {}

  public static void main(String[] arguments) throws Exception {
    String how = arguments[0];
    // One blocked call would take this thread away from all others.
    ExecutorService io = Executors.newSingleThreadExecutor();
    HttpClient client = HttpClient.newBuilder().executor(io).build();
    List<Future<?>> calls = new ArrayList<>();
    start(how, client, arguments[1]).get();
    for (int i = 0; i < CALLS; i++) {
      calls.add(start(how, client, arguments[1]));
    }
    awaitWaiting(CALLS);
    System.out.println(start(how, client, arguments[2]).get());
    System.out.println(ManagementFactory.getThreadMXBean().getThreadCount());
    calls.forEach(call -> call.cancel(true));
    awaitWaiting(0);
    io.shutdown();
  }

  private static Future<?> start(String how, HttpClient client, String url)
      throws ReflectiveOperationException {
    HttpRequest request = HttpRequest.newBuilder(URI.create(url)).build();
    if (how.equals("sendAsync")) {
      return client.sendAsync(request, BodyHandlers.discarding());
    }
    FutureTask<Object> call =
        new FutureTask<>(
            () ->
                how.equals("send")
                    ? client.send(request, BodyHandlers.discarding())
                    : Fetch.status(url));
    Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, call);
    return call;
  }

  private static void awaitWaiting(long count) throws JMException, InterruptedException {
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    ObjectName rule = new ObjectName("ratelimit:type=Rule,name=api");
    while (!beans.isRegistered(rule)
        || ((Number) beans.getAttribute(rule, "Waiting")).longValue() != count) {
      Thread.sleep(100);
    }
  }
}
