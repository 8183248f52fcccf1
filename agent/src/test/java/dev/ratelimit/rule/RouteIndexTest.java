package dev.ratelimit.rule;

import static dev.ratelimit.rule.Requests.request;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RouteIndexTest {
  private static final String[] PATTERN_SEGMENTS = {"a", "b", "c", "*", "{x}", "a*", "{x}:v", "**"};
  private static final String[] PATH_SEGMENTS = {"a", "b", "c", "ab", "a:v", "z", "z:v"};
  private static final String[] METHODS = {"GET", "PUT"};

  private final Random random = new Random(1);

  private String pick(String[] choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String path(String[] segments) {
    return Stream.generate(() -> pick(segments))
        .limit(random.nextInt(5))
        .collect(Collectors.joining("/", "/", ""));
  }

  private Match someMatch() {
    Match.Builder match = Match.builder();
    for (int paths = random.nextInt(10) == 0 ? 0 : 1 + random.nextInt(2); paths > 0; paths--) {
      match.path(path(PATTERN_SEGMENTS));
    }
    return (random.nextBoolean() ? match.method(pick(METHODS)) : match).build();
  }

  @Test
  void findsTheRouteThatTryingEachWouldAndNoneThatIsCalledUnreachable() {
    int unreachable = 0;
    for (int round = 0; round < 400; round++) {
      Rule.Builder builder = Rule.named("r").match(random.nextBoolean() ? Match.ALL : someMatch());
      IntStream.range(0, 12).forEach(i -> builder.route(Rule.named("" + i).match(someMatch())));
      Rule rule = builder.build();
      List<Rule> dead =
          rule.routes().stream()
              .filter(r -> Reach.isOutside(r, rule) || !Reach.hiding(r, rule).isEmpty())
              .toList();
      unreachable += dead.size();
      for (int i = 0; i < 200; i++) {
        Request request = request(pick(METHODS) + " " + path(PATH_SEGMENTS));
        Rule expected =
            rule.routes().stream().filter(r -> r.matches(request)).findFirst().orElse(null);
        assertThat(rule.route(request)).isSameAs(expected);
        assertThat(expected != null && rule.matches(request) && dead.contains(expected))
            .as("round %d, %s", round, request.path())
            .isFalse();
      }
    }
    assertThat(unreachable).isGreaterThan(400);
  }

  @Test
  void anIdWithAnEscapedSlashStaysOneId() {
    Rule rule =
        Rule.named("r")
            .route(
                Rule.named("versions")
                    .match(Match.builder().path("/entries/{id}/versions").build()))
            .route(Rule.named("entry").match(Match.builder().path("/entries/{id}").build()))
            .build();
    assertThat(rule.route(request("GET /entries/app%2Fversions"))).hasToString("r/entry");
  }
}
