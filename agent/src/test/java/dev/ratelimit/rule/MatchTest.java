package dev.ratelimit.rule;

import static dev.ratelimit.rule.Requests.request;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MatchTest {
  private static boolean pathMatches(String pattern, String path) {
    return Match.builder().path(pattern).build().matches(request("GET " + path));
  }

  @ParameterizedTest
  @CsvSource({
    "/, /, true",
    "/, '', true",
    "/, /a, false",
    "/a/, /a, true",
    "/a, /A, false",
    "/v1/**, /v1, true",
    "/v1/**, /v1/a/b, true",
    "/v1/**, /v10, false",
    "/a/*, /a/b, true",
    "/a/*, /a, false",
    "/a/*, /a/b/c, false",
    "/**/x/*/z, /x/x/x/y/z, true",
    "/**/x/**/y, /y/x, false",
    "/a/*.json, /a/b.json, true",
    "/{id}:run, /7:run, true",
    "/{id}:run, /:run, false",
    "/{id}:run, /7, false",
    "/café, /caf%C3%A9, true",
    "/a%20b, /a%20b, true",
    "/a%2Ab, /a*b, true",
    "/a%2Ab, /axb, false",
    "/entries/{id}, /entries/a%2Fb, true",
    "/a/b, /a%252Fb, false",
    "/100%, /100%25, true"
  })
  void paths(String pattern, String path, boolean expected) {
    assertThat(pathMatches(pattern, path)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/v1/users/",
        "//v1///users",
        "/v1/./users",
        "/x/../v1/users",
        "/../v1/users",
        "/x/%2e%2E/v1/users",
        "/v1%2Fusers",
        "/v1%2fusers",
        "/x%2F..%2Fv1/users",
        "/%761/%75sers",
        "/v1/users;jsessionid=1",
        "v1/users"
      })
  void noSpellingOfAPathSlipsPastItsRuleOrRoute(String path) {
    assertThat(pathMatches("/v1/users", path)).isTrue();
    Rule rule =
        Rule.named("r")
            .route(Rule.named("users").match(Match.builder().path("/v1/users").build()))
            .route(Rule.named("rest"))
            .build();
    assertThat(rule.route(request("GET " + path))).hasToString("r/users");
  }

  @Test
  void dotsDoNotLeadOutOfARuleOnAServerThatKeepsThem() {
    assertThat(pathMatches("/v1/**", "/v1/../other")).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "API.example.com, api.EXAMPLE.com.",
    "example.com., example.com:443",
    "*.example.com, a.b.example.com",
    "::1, [::1]",
    "[FE80::A], [fe80::a]:443",
    "::1, [0:0:0:0:0:0:0:1]",
    "2001:db8:0:0:0:0:0:0a, [2001:0DB8::A]",
    "bücher.example, xn--bcher-kva.example",
    "xn--bcher-kva.example, BÜCHER.example"
  })
  void noSpellingOfAHostSlipsPastItsRule(String pattern, String authority) {
    assertThat(
            Match.builder()
                .host(pattern)
                .port(443)
                .build()
                .matches(request("GET https://" + authority + "/")))
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"example.com", "notexample.com", "a.example.com.example.net"})
  void aHostGlobIsAnchored(String host) {
    assertThat(
            Match.builder().host("*.example.com").build().matches(request("GET https://" + host)))
        .isFalse();
  }

  @Test
  void everyFieldMustMatch() {
    Match match =
        Match.builder()
            .scheme("HTTPS")
            .method("get")
            .method("put")
            .thread(Thread.currentThread().getName())
            .header("X-Plan", "gold*")
            .header("Cookie", null)
            .query("q", "a b")
            .query("all", "*")
            .build();
    assertThat(match.matches(request("put /?all&%71=a+b", "x-plan: golden"))).isTrue();
    assertThat(match.differences(request("POST http://h/?all&q=a%20b", "x-plan: gold")))
        .containsExactly("scheme", "method");
    assertThat(match.matches(request("GET /?all&q=a+b", "x-plan: gold", "cookie: c"))).isFalse();
    assertThat(match.matches(request("GET /?small&q=a+b", "x-plan: gold"))).isFalse();
    assertThat(Match.builder().thread("batch-*").build().matches(request("GET /"))).isFalse();
  }

  @Test
  @Timeout(60) // A matcher that backtracks would need years.
  void hostileGlobsEnd() {
    String text = "a".repeat(2_000_000);
    assertThat(Glob.of("*a".repeat(500) + "*b*").matches(text)).isFalse();
    assertThat(Glob.of("*" + "a".repeat(500_000) + "b*").matches(text)).isFalse();
    assertThat(pathMatches("/**/a".repeat(30) + "/b", "/a".repeat(200_000))).isFalse();
  }
}
