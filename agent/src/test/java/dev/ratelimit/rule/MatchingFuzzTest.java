package dev.ratelimit.rule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Replays the saved inputs; with {@code JAZZER_FUZZ=1} and one method selected, it searches. */
class MatchingFuzzTest {
  private static final String[] SEGMENTS = {"a", "b", "ab", "*", "a*", "{x}", "**"};

  @FuzzTest(maxDuration = "15s")
  void durations(byte[] bytes) {
    long nanos;
    try {
      nanos = Durations.parse(new String(bytes, UTF_8));
    } catch (IllegalArgumentException refusal) {
      assertThat(refusal).hasMessageStartingWith("must be");
      return;
    }
    assertThat(nanos).isBetween(0L, 3653 * Durations.DAY);
    assertThat(Durations.parse(Durations.format(nanos))).isEqualTo(nanos);
  }

  @FuzzTest(maxDuration = "15s")
  void globs(FuzzedDataProvider data) {
    String glob = spell(data, 8, "a", "b", "*");
    String text = spell(data, 16, "a", "b");
    assertThat(Glob.of(glob).matches(text))
        .as("%s on %s", glob, text)
        .isEqualTo(text.matches(glob.replace("*", ".*")));
  }

  @FuzzTest(maxDuration = "15s")
  void pathPatterns(FuzzedDataProvider data) {
    String pattern = spell(data, 6, Stream.of(SEGMENTS).map(s -> "/" + s).toArray(String[]::new));
    String path = spell(data, 8, "/a", "/b", "/ab");
    String regex =
        pattern
            .replace("/**", "@")
            .replace("*", "[^/]*")
            .replace("{x}", "[^/]+")
            .replace("@", "(/[^/]+)*");
    assertThat(new PathPattern("/" + pattern).matches(path, null))
        .as("%s on %s", pattern, path)
        .isEqualTo(path.matches(regex));
  }

  @FuzzTest(maxDuration = "15s")
  void urls(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    Request request = new Request("GET", "https", text, -1, text, text, name -> text);
    Key.of("credential", "owner", "host", "query:a").hash(request);
    assertThat(Endpoint.of(request)).matches("GET /[\\w/{}:.@$*-]*");
    String standard = request.reading(0);
    assertThat(standard).doesNotContain("//", "/./", "/../").doesNotEndWith("/");
    assertThat(UrlText.readings(standard)[0]).isEqualTo(standard);
  }

  private static String spell(FuzzedDataProvider data, int most, String... pieces) {
    return Stream.generate(() -> data.pickValue(pieces))
        .limit(data.consumeInt(0, most))
        .collect(Collectors.joining());
  }
}
