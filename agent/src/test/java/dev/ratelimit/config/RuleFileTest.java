package dev.ratelimit.config;

import static dev.ratelimit.rule.Requests.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.rule.Durations;
import dev.ratelimit.rule.Key;
import dev.ratelimit.rule.Learn;
import dev.ratelimit.rule.Limit;
import dev.ratelimit.rule.Mode;
import dev.ratelimit.rule.Retry;
import dev.ratelimit.rule.Rule;
import dev.ratelimit.rule.RuleSet;
import dev.ratelimit.rule.StoreSpec;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuleFileTest {
  private static final long SECOND = 1_000_000_000L;

  /** Single quotes stand for double ones. */
  static RuleSet parse(String json) throws RuleFileException {
    return RuleFiles.parse(json.replace('\'', '"'));
  }

  static Rule rule(String fields) throws RuleFileException {
    return parse("{'rules': [{" + fields + "}]}").rules().get(0);
  }

  @Test
  void anEmptyRuleHasTheDefaults() throws Exception {
    Rule rule = rule("'match': {'host': 'api.example.com'}");
    assertThat(rule.name()).isEqualTo("api.example.com");
    assertThat(rule.limits()).isEmpty();
    assertThat(rule.key().isEmpty()).isTrue();
    assertThat(
            List.<Object>of(
                rule.share(),
                rule.cost(),
                rule.maxConcurrent(),
                rule.priority(),
                rule.maxWaitNanos(),
                rule.learn()))
        .containsExactly(1.0, 1, Integer.MAX_VALUE, 0, Durations.FOREVER, Learn.TIGHTEN);
    Retry retry = rule.retry();
    assertThat(retry.attempts()).isEqualTo(10);
    assertThat(List.of(retry.backoffNanos(), retry.maxBackoffNanos(), retry.maxPauseNanos()))
        .containsExactly(SECOND, 60 * SECOND, 3600 * SECOND);
  }

  @Test
  void readsEachKindOfLimit() throws Exception {
    Rule rule =
        rule(
            """
            'limits': [{'requests': 25, 'per': '5m'}, // comments and trailing commas
              {'requests': 2e1, 'per': 'PT1S', 'burst': 10, 'margin': '50ms'},
              {'requests': 1000000000000, 'per': '1d', 'resetsAt': '9:30', 'zone': 'Europe/Paris'},
              {'requests': 9, 'per': '15m', 'resetsAt': '00:00'},],
            """);
    assertThat(rule.limits())
        .map(Limit::toString)
        .containsExactly(
            "25 per 5m",
            "20 per 1s, burst 10, margin 50ms",
            "1000000000000 per 1d from 09:30 Europe/Paris",
            "9 per 15m from 00:00 UTC");
  }

  @Test
  void aRouteInheritsAllButMatchAndLimits() throws Exception {
    Rule rule =
        rule(
            """
            'name': 'a', 'limits': [{'requests': 9, 'per': '1s'}], 'key': 'host', 'share': 0.5, 'cost': 2,
            'maxConcurrent': 3, 'priority': -4, 'maxWait': '5s', 'learn': 'off',
            'retry': {'attempts': 2, 'statuses': [502]},
            'routes': [{'name': 'b', 'cost': 7, 'retry': {'backoff': '2m'}}]
            """);
    Rule route = rule.routes().get(0);
    assertThat(route.limits()).isEmpty();
    assertThat(
            List.<Object>of(
                route.name(),
                route.key(),
                route.share(),
                route.cost(),
                route.maxConcurrent(),
                route.priority(),
                route.maxWaitNanos(),
                route.learn()))
        .containsExactly("a/b", Key.of("host"), 0.5, 7, 3, -4, 5 * SECOND, Learn.OFF);
    assertThat(route.retry().attempts()).isEqualTo(2);
    assertThat(route.retry().lists(502)).isTrue();
    assertThat(route.retry().maxBackoffNanos()).isEqualTo(120 * SECOND);
  }

  @Test
  void unnamedRoutesAreNamedByTheirMatchWithoutSecrets() throws Exception {
    Rule rule =
        rule(
            """
            'name': 'a', 'routes': [
              {'match': {'method': ['POST', 'PUT'], 'path': '/users/{id}'}},
              {'match': {'path': '/hooks/xoxb9Qw81LmZ0pTr/*'}},
              {'match': {'query': {'key': 'one'}}}, {'match': {'query': {'key': 'two'}}},
              {'match': {'headers': {'Authorization': false}}}, {}]
            """);
    assertThat(rule.routes())
        .map(Rule::name)
        .containsExactly(
            "a/POST|PUT /users/{id}",
            "a//hooks/{id}/*",
            "a/with key",
            "a/with key #2",
            "a/without Authorization",
            "a/other");
  }

  @Test
  void variablesAreReplacedInTextAndNumbers() throws Exception {
    System.setProperty("test.figure", "12");
    try {
      Rule rule =
          rule(
              "'name': 'n${test.figure}$${kept}${PATH}', 'limits': [{'requests': '${test.figure}',"
                  + " 'per': '${test.figure}s'}]");
      assertThat(rule.name()).isEqualTo("n12${kept}" + System.getenv("PATH"));
      assertThat(rule.limits()).containsExactly(Limit.window(12, 12 * SECOND));
    } finally {
      System.clearProperty("test.figure");
    }
  }

  @Test
  void aPresetMergesMatchByFieldAndRoutesByNameWithNewOnesFirst() throws Exception {
    Rule rule =
        rule(
            """
            'preset': 'measurabl', 'match': {'port': 8443}, 'maxWait': '1s', 'routes': [
              {'name': 'high-frequency', 'match': {'path': '/fast/**'}},
              {'name': 'mine', 'match': {'path': '/mine'}}]
            """);
    assertThat(rule.learn()).isEqualTo(Learn.FOLLOW);
    assertThat(rule.matches(request("GET https://api.measurabl.com:8443/"))).isTrue();
    assertThat(rule.matches(request("GET https://api.measurabl.com/"))).isFalse();
    assertThat(rule.matches(request("GET https://example.com:8443/"))).isFalse();
    assertThat(rule.routes())
        .map(Rule::name)
        .containsExactly(
            "measurabl/mine",
            "measurabl/token",
            "measurabl/unauthenticated",
            "measurabl/reads",
            "measurabl/high-frequency",
            "measurabl/writes");
    Rule changed = rule.route(request("PATCH /fast/1", "Authorization: Bearer t"));
    assertThat(changed.limits()).hasToString("[100 per 5m]");
    assertThat(changed.maxWaitNanos()).isEqualTo(SECOND);
    assertThat(changed.matches(request("GET /fast/1"))).isFalse();
  }

  @Test
  void ownersWithNoKeyGiveEachOwnerAQuota() throws Exception {
    String owners = "'owners': {'a': ['k']}";
    assertThat(rule("'preset': 'measurabl', " + owners).routes())
        .allMatch(route -> route.key().parts().equals(List.of("owner")));

    Rule onRoute = rule("'routes': [{" + owners + "}]");
    assertThat(onRoute.key().parts()).isEmpty();
    assertThat(onRoute.routes().get(0).key().parts()).containsExactly("owner");

    assertThat(rule(owners + ", 'routes': [{'key': 'owner'}]").key().parts())
        .as("owners that are listed for a route's key do not split the rule's own quota")
        .isEmpty();
  }

  @Test
  void readsModeAndStore() throws Exception {
    RuleSet rules =
        parse(
            "{'$schema': 'x', 'mode': 'observe', 'store': {'redis': 'redis://:pw@my_host:1/2'},"
                + " 'rules': []}");
    assertThat(rules.mode()).isEqualTo(Mode.OBSERVE);
    assertThat(rules.store())
        .isEqualTo(StoreSpec.redis("redis://:pw@my_host:1/2"))
        .hasToString("Redis");
  }

  @Test
  void anErrorGivesFileLineColumnAndTheNearestName() {
    assertThatThrownBy(() -> parse("{'rules': [\n  {'name': 'a',\n   'maxwait': '1s'}]}"))
        .hasMessage(
            "rules.json:3:4: unknown field \"maxwait\" in a rule; did you mean \"maxWait\"?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
              'preset': 'measurable'                              | did you mean "measurabl"?
              'learn': 'folow'                                    | did you mean "follow"?
              'key': ['credentials']                              | did you mean "credential"?
              'key': ['headers:X-A']                              | did you mean "header:NAME"?
              'key': ['header:X A']                               | must name a header
              'key': ['header:X-A', 'header:x-a']                 | twice
              'key': ['path:id'], 'match': {'path': '/a/{other}'} | has that {NAME}
              'name': 'a', 'name': 'b'                            | "name" is repeated
              'name': ' '                                         | not empty
              'routes': [{'name': 'a'}, {'name': 'a'}]            | the name "a" is repeated
              'routes': [{'routes': []}]                          | unknown field "routes" in a route
              'routes': [{'preset': 'github'}]                    | unknown field "preset" in a route
              'preset': 'measurabl', 'routes': [{'name': 'read'}] | did you mean "reads"?
              'preset': 'measurabl', 'routes': [{'cost': 1}]      | needs "match"
              'preset': 'measurabl', 'match': []                  | needs an object
              'limits': {'requests': 1, 'per': '1s'}              | must be a list
              'limits': [{'per': '1s'}]                           | needs "requests"
              'limits': [{'requests': 0, 'per': '1s'}]            | from 1 to 1000000000000
              'limits': [{'requests': 1.5, 'per': '1s'}]          | whole number
              'limits': [{'requests': 1e999, 'per': '1s'}]        | whole number
              'limits': [{'requests': '1', 'per': '1s'}]          | without quotes
              'limits': [{'requests': 1, 'per': 60}]              | "per" must be a duration
              'limits': [{'requests': 1, 'per': '0s'}]            | at least 1ms
              'limits': [{'requests': 1, 'per': '4000d'}]         | at most 10 years
              'limits': [{'requests': 1, 'per': '1d', 'zone': 'UTC'}]                        | needs "resetsAt"
              'limits': [{'requests': 1, 'per': '7h', 'resetsAt': '00:00'}]                  | divide a day
              'limits': [{'requests': 1, 'per': '1d', 'resetsAt': '24:00'}]                  | time of day
              'limits': [{'requests': 1, 'per': '1d', 'resetsAt': '00:00', 'burst': 1}]      | cannot have both
              'limits': [{'requests': 1, 'per': '1d', 'resetsAt': '00:00', 'zone': 'Asia/Tokio'}] | "Asia/Tokyo"?
              'cost': 3, 'limits': [{'requests': 9, 'per': '1s', 'burst': 2}]                | above the limit
              'limits': [{'requests': 2, 'per': '1s'}], 'routes': [{'cost': 3}]              | above the limit
              'cost': 3, 'routes': [{'limits': [{'requests': 2, 'per': '1s'}]}]              | above the limit
              'share': NaN                                        | no JSON number
          'share': 50                                         | at most 1
              'maxWait': null                                     | must be a duration
              'retry': {'statuses': [200]}                        | from 400 to 599
              'retry': {'backoff': '2s', 'maxBackoff': '1s'}      | not be longer
              'key': 'credential', 'owners': {'a': ['k']}         | has no effect
              'key': 'owner', 'owners': {'a': ['k'], 'b': ['Bearer k']} | two owners
              'key': 'owner', 'owners': {'a': ['']}               | not empty
              'match': {'host': 'https://example.com'}            | a host alone
              'match': {'host': 'localhost:8080'}                 | a host alone
              'match': {'host': []}                               | empty list
              'match': {'host': '${NOT_SET_ANYWHERE}'}            | "NOT_SET_ANYWHERE" is set neither
              'match': {'host': '${OPEN'}                         | no part of a ${NAME}
              'match': {'scheme': 'ftp'}                          | "http" or "https"
              'match': {'method': 'GET,POST'}                     | one method
              'match': {'method': 'ＰＯＳＴ'}                       | one method
              'match': {'headers': {'Х-Tenant': true}}            | must name a header
              'match': {'port': 70000}                            | from 1 to 65535
              'match': {'path': 'v1'}                             | start with /
              'match': {'path': '/a?b=c'}                         | "query" matches parameters
              'match': {'path': '/a**'}                           | whole segment
              'match': {'path': '/{a'}                            | brace
              'match': {'headers': {'X-A': 1}}                    | true (present)
              'name': 'a' 'cost': 1                               | a comma is missing
              'name': a                                           | double quotes
              name: 'a'                                           | name in straight double quotes
              'name' 'a'                                          | a colon
              'name': 'C:\\data'                                  | backslash
              'name': 'a                                          | ends too soon
          """)
  void refusesABadRule(String fields, String problem) {
    assertThatThrownBy(() -> rule(fields))
        .isInstanceOf(RuleFileException.class)
        .hasMessageMatching("rules.json:1:\\d+: .*")
        .hasMessageContaining(problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
              ``                                        | the file is empty
              []                                        | one JSON object
              {}                                        | needs "rules"
              {'rules': []} {}                          | more after
              {'rules': [{}, {}]}                       | also at rules.json:1:12
              {'mode': 'Observe'}                       | did you mean "observe"?
              {'store': {}}                             | either "file" or "redis"
              {'store': {'redis': 'localhost:6379'}}    | must be a URL
              {'store': {'redis': 'redis://a,b'}}       | several hosts only after
          {'store': {'file': 'redis://host'}}       | must name a directory
          """)
  void refusesABadFile(String json, String problem) {
    assertThatThrownBy(() -> parse(json))
        .isInstanceOf(RuleFileException.class)
        .hasMessageContaining(problem);
  }
}
