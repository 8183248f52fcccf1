package dev.ratelimit.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays the seeds; with {@code JAZZER_FUZZ=1} it searches from them. */
class RuleFileFuzzTest {
  static Stream<byte[]> seeds() {
    return Stream.of(
            SchemaTest.EVERY_FIELD,
            "{\"rules\": [{\"preset\": \"measurabl\", \"routes\": [{\"name\": \"reads\"}]}]}")
        .map(json -> json.getBytes(UTF_8));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "15s")
  void aFileLoadsOrGetsOneLineThatNamesIt(byte[] content) {
    try {
      new Checked(List.of(Source.of("fuzzed.json", content)));
    } catch (RuleFileException refusal) {
      assertThat(refusal.getMessage()).matches("(fuzzed.json|preset:[\\w-]+):.*");
    }
  }
}
