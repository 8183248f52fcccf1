package dev.ratelimit.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import app.contract.Order;
import dev.ratelimit.it.contract.Application.Pending;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ways to call a client that only one library has. */
class UnusualCallersIT extends Topic {
  @TempDir Path scratch;

  @Test
  void bodyThatAMethodOfCommonsWritesItselfIsNotSentShort() throws Exception {
    try (server;
        Application running = Application.withNewest(List.of("Commons"), scratch)) {
      join(running, Client.blocking("Commons$OwnMethod"));
      server.answers(Server.status(429));
      Order order = post("retried", "item", 100);
      assertAnswered(call(order), 429);
      assertThat(server.arrivals).hasSize(1);
      assertThat(server.arrivals.get(0).body()).isEqualTo(order.body);
    }
  }

  @Test
  void reactorNettysOwnRetryOfAResendHasTheWholeBody() throws Exception {
    // Later versions try again in fewer cases, which a test cannot bring about at will.
    List<String> library = List.of("io.projectreactor.netty:reactor-netty-http:1.0.0");
    try (server;
        Application running =
            new Application(new Run("early", "", 8, library, List.of()), scratch)) {
      join(running, Client.async("ReactorNetty$Stale"));
      server.answers(Server.status(429));
      Order order = post("retried", "item", 100);
      order.oneShot = true;
      assertAnswered(call(order), 200);
      assertThat(server.arrivals).hasSize(2);
      assertThat(server.arrivals.get(1).body()).isEqualTo(order.body);
    }
  }

  @Test
  void cancelReachesARetryWhoseRefusalCameBeforeExecuteReturned() throws Exception {
    try (server;
        Application running = Application.withNewest(List.of("Apache5Async"), scratch)) {
      join(running, Client.async("Apache5Overtaken"));
      server.answers(Server.retryAfter(1800));
      Order order = get("retried", "item");
      order.method = "HEAD";
      Pending waiting = running.start(order);
      waiting.returned();
      assertThat(waiting.giveUp(Order.Kind.CANCEL).failure)
          .contains(CancellationException.class.getName());
      assertThat(server.arrivals).hasSize(1);
    }
  }

  @Test
  void cancelJustAsARefusalEndsIsNoFaultOfTheAgents() throws Exception {
    try (server;
        Application running = Application.withNewest(List.of("Apache4Async"), scratch)) {
      join(running, Client.async("Apache4Async$Quitting"));
      server.answers(Server.status(429).body("").addHeader("Set-Cookie", "node=a"));
      Order order = get("retried", "item");
      order.method = "HEAD";
      assertThat(call(order).failure).contains(CancellationException.class.getName());
      Suite.assertSilent("a cancelled call", running.finish());
      assertThat(server.arrivals).hasSize(1);
    }
  }
}
