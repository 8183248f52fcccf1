package dev.ratelimit.config;

import static dev.ratelimit.config.SchemaTest.EVERY_FIELD;
import static dev.ratelimit.config.SchemaTest.JSON;
import static dev.ratelimit.config.SchemaTest.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plants a credential all over a rule file, and looks for it in each error. */
class PlantedSecretTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "sk_live_4eC39HqLyjWDarjtT1",
        "hunter2",
        "correcthorse",
        "redis://u:hunter2@h/%",
        "${test.secret}"
      })
  void noErrorQuotesAValue(String planted) throws Exception {
    System.setProperty("test.secret", "hunter2");
    try {
      JsonNode document = JSON.readTree(EVERY_FIELD);
      List<String> refusals = new ArrayList<>();
      SchemaTest.replaceEach(
          document, "", new TextNode(planted), place -> refusals.add(refusal(document)));
      refusals.add(
          refusal(
              "{'rules': [{'name': '${test.secret}'}, {'name': '${test.secret}'}]}"
                  .replace('\'', '"')));
      refusals.add(
          refusal(
              "{'rules': [{'match': {'host': '${test.secret}'}}, {'match': {'host': '${test.secret}'}}]}"
                  .replace('\'', '"')));
      assertThat(refusals)
          .filteredOn(message -> !message.isEmpty())
          .hasSizeGreaterThan(30)
          .noneMatch(message -> message.matches(".*(4eC39|hunter|horse).*"));
    } finally {
      System.clearProperty("test.secret");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"%s", "\"%s\"", "\"%s\": 1,", "\"%s\": 1, \"%1$s\": 1,", "${%s}", "'%s'", "\\%s"})
  void noErrorQuotesWhatWasPastedAtAnyPlace(String form) {
    for (String secret : List.of("sk_live_4eC39HqLyjWDarjtT1", "AKIA4eC39X7Q", "4eC39")) {
      for (int at = 0; at <= EVERY_FIELD.length(); at++) {
        assertThat(refusal(new StringBuilder(EVERY_FIELD).insert(at, form.formatted(secret))))
            .doesNotContain("4eC39");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hunter2", "sk_live_abcdef", "TOPSECRET", "my-secret-token"})
  void noErrorQuotesAFieldThatIsNoWord(String secret) {
    assertThat(refusal("{\"" + secret + "\": 1}")).contains("unknown field").doesNotContain(secret);
  }

  @Test
  void noErrorQuotesOwnersWrittenBackwards() {
    assertThat(refusal("{\"rules\": [{\"owners\": {\"hunter2\": \"studio\"}}]}"))
        .contains("needs a list")
        .doesNotContain("hunter2");
  }
}
