package dev.ratelimit.it.contract;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The table in the docs says what the matrix runs, no more and no less. */
class ClientsPageIT {
  @Test
  void tableAgreesWithTheMatrix() throws IOException {
    Stream<String> tested =
        Matrix.runs().stream()
            .collect(groupingBy(Run::library, LinkedHashMap::new, toList()))
            .values()
            .stream()
            .map(ClientsPageIT::row);

    List<String> documented =
        Files.readAllLines(Path.of("../docs/clients.md")).stream()
            .dropWhile(line -> !line.startsWith("|---"))
            .skip(1)
            .takeWhile(line -> line.startsWith("|"))
            .map(line -> line.replaceFirst("[^|]*\\|$", ""))
            .toList();

    assertThat(documented).containsExactlyElementsOf(tested.toList());
  }

  private static String row(List<Run> runs) {
    String versions = column(runs, Run::version);
    return "| %s | %s | %s |"
        .formatted(
            runs.get(0).library(),
            versions.isEmpty() ? "the JDK's" : versions,
            column(runs, Run::jdk));
  }

  private static String column(List<Run> runs, Function<Run, Object> value) {
    return runs.stream().map(value).distinct().map(Object::toString).collect(joining(", "));
  }
}
