package dev.ratelimit.engine;

import dev.ratelimit.log.Log;
import dev.ratelimit.rule.Key;
import dev.ratelimit.rule.Mode;
import dev.ratelimit.rule.Request;
import dev.ratelimit.rule.Rule;
import dev.ratelimit.rule.RuleSet;
import dev.ratelimit.status.Listener;
import dev.ratelimit.status.Monitor;
import java.util.Collections;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** The quota engine, as the rest of the agent sees it. */
public final class Engine {
  private final Timer timer;
  private final Dispatcher dispatcher;
  private final Unmatched unmatched = new Unmatched();
  private final Gate gate = new Entrance();

  /** With null for rules, every origin's quota is learned. */
  Engine(@Nullable RuleSet rules, Listener listener, Timer timer, Random random, int mostKeys) {
    Rulebook rulebook =
        new Rulebook(rules == null ? learnAll() : rules, rules == null, null, random);
    this.timer = timer;
    this.dispatcher = new Dispatcher(rulebook, listener, timer, random, mostKeys);
  }

  public static Engine withRules(RuleSet rules, Listener listener) {
    return new Engine(rules, listener, new SystemTimer(), new Random(), Quotas.MOST_KEYS);
  }

  /** Learns each origin's quotas from its responses, under one rule that is named "learned". */
  public static Engine withoutRules(Listener listener) {
    return new Engine(null, listener, new SystemTimer(), new Random(), Quotas.MOST_KEYS);
  }

  private static RuleSet learnAll() {
    Rule rule = Rule.named("learned").key(Key.originAndCredential()).build();
    return new RuleSet(Collections.singletonList(rule), Mode.ENFORCE, null);
  }

  public Gate gate() {
    return gate;
  }

  public Monitor monitor() {
    return new EngineMonitor(dispatcher, unmatched);
  }

  /** Keeps usage and counts where name and key are unchanged, and matches waiters again. */
  public void reload(RuleSet rules) {
    dispatcher.reload(rules);
  }

  private final class Entrance implements Gate {
    @Override
    public @Nullable Call open(Request request, @Nullable Call previous) {
      try {
        Claims claims = dispatcher.rulebook().match(request);
        if (claims == null) {
          unmatched.count(request.host());
          return null;
        }
        Ticket earlier = previous instanceof GovernedCall ? ((GovernedCall) previous).ticket : null;
        return new GovernedCall(new Ticket(request, claims, earlier), dispatcher, timer);
      } catch (Throwable e) {
        Log.fault("matching a request", e);
        return null;
      }
    }
  }
}
