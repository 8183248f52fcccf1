package dev.ratelimit.rule;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the rule files say. */
public final class RuleSet {
  private final List<Rule> rules;
  private final Mode mode;
  private final @Nullable StoreSpec store;

  public RuleSet(List<Rule> rules, Mode mode, @Nullable StoreSpec store) {
    this.rules = Collections.unmodifiableList(new ArrayList<>(rules));
    this.mode = mode;
    this.store = store;
  }

  /** In the order written. */
  public List<Rule> rules() {
    return rules;
  }

  public Mode mode() {
    return mode;
  }

  public @Nullable StoreSpec store() {
    return store;
  }
}
