package dev.ratelimit.rule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "0, PT0S",
    "500ms, PT0.5S",
    "1.5s, PT1.5S",
    "5m, PT5M",
    "1h30m, PT1H30M",
    "0.25h, PT15M",
    "1d, P1D",
    "1m1ms, PT60.001S",
    "PT5M, PT5M",
    "P2W, P14D",
    "p1dt1s, PT24H1S"
  })
  void parses(String text, Duration expected) {
    assertThat(Durations.parse(text)).isEqualTo(expected.toNanos());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "", "5", "s", "-1s", "1.s", ".5s", "1s1m", "1s1s", "1M", "1 s", "1min", "1e3s", "٥s", "P",
        "PT-1S", "P1M", "P1M1W", "P-1W"
      })
  void refusesWhatIsNoDuration(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse(text))
        .withMessageContaining("such as");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "3654d",
        "3653d1s",
        "99999999999999999999999s",
        "18446744073709551617ns",
        "P4000D",
        "PT9999999999999S"
      })
  void refusesMoreThanTenYears(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse(text))
        .withMessageContaining("10 years");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0s", "250ms", "1m30s", "2d3h", "1s1ns"})
  void formatsAsItIsWritten(String text) {
    assertThat(Durations.format(Durations.parse(text))).isEqualTo(text);
  }
}
