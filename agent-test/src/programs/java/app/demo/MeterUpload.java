package app.demo;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A nightly job that has never heard of rate limits. For each of 60 buildings it updates the
 * building, then reads and writes each of its four meters. It prints "CALLS LOST".
 */
public final class MeterUpload {
  private final AtomicInteger calls = new AtomicInteger();
  private final AtomicInteger lost = new AtomicInteger();
  private final String api;

  private MeterUpload(String api) {
    this.api = api;
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    MeterUpload job = new MeterUpload(arguments[0]);
    job.send("POST", "/token");
    List<Callable<Void>> buildings = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      String building = "/core/v0/portfolios/1/buildings/" + i;
      buildings.add(() -> job.upload(building));
    }
    ExecutorService threads = Executors.newFixedThreadPool(8);
    threads.invokeAll(buildings);
    threads.shutdown();
    System.out.println(job.calls + " " + job.lost);
  }

  private Void upload(String building) throws IOException {
    send("POST", building + "/spaces");
    for (int meter = 0; meter < 4; meter++) {
      send("GET", building + "/meters/" + meter);
      send("POST", building + "/meters/" + meter + "/readings");
    }
    return null;
  }

  private void send(String method, String path) throws IOException {
    calls.incrementAndGet();
    lost.incrementAndGet();
    HttpURLConnection connection =
        (HttpURLConnection) URI.create(api + path).toURL().openConnection();
    connection.setRequestMethod(method);
    connection.setRequestProperty("Authorization", "Bearer demo");
    if (method.equals("POST")) {
      connection.setDoOutput(true);
      try (OutputStream body = connection.getOutputStream()) {
        body.write("{\"kwh\": 42}".getBytes(StandardCharsets.UTF_8));
      }
    }
    if (connection.getResponseCode() == 200) {
      connection.getInputStream().close();
      lost.decrementAndGet();
    }
  }
}
