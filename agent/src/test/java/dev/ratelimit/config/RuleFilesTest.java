package dev.ratelimit.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ratelimit.rule.Mode;
import dev.ratelimit.rule.Rule;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuleFilesTest {
  @TempDir Path directory;

  private Path write(String name, String json) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, json.replace('\'', '"'));
  }

  private static String named(String rule) {
    return "{'rules': [{'name': '" + rule + "'}]}";
  }

  private static List<String> load(Object argument) throws RuleFileException {
    return RuleFiles.of(argument.toString()).load().rules().stream().map(Rule::name).toList();
  }

  @Test
  void aDirectoryGivesItsRuleFilesInOrderOfName() throws Exception {
    write("b.json", named("b"));
    write("a.JSON", named("a"));
    for (String other :
        List.of(".#a.json", "notes.txt", "ratelimit.schema.json", "sub.json/c.json")) {
      write(other, "not rules");
    }
    assertThat(load(directory)).containsExactly("a", "b");
  }

  @Test
  void aListMixesFilesAndPresets() throws Exception {
    String argument = "preset:notion," + write("my rules/a b.json", named("a"));
    assertThat(load(argument)).containsExactly("notion", "a");
    assertThat(RuleFiles.of(argument).onlyPresets()).isFalse();
    assertThat(RuleFiles.of("preset:notion,preset:xero").onlyPresets()).isTrue();
  }

  @Test
  void presetsThatAreReadLaterKeepTheirPlaces() throws Exception {
    String rules = "{'preset': 'xero'}, {'name': 'a'}, {'preset': 'slack', 'name': 'b'}";
    Path file = write("a.json", "{'rules': [" + rules + ", {'preset': 'roblox'}]}");
    RuleFiles.Snapshot files = RuleFiles.of("preset:notion," + file).snapshot();
    assertThat(files.validate().ruleSet().rules())
        .map(Rule::name)
        .containsExactly("notion", "xero", "a", "b", "roblox");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'preset': 'measurabl'}",
        "{'name': 'measurabl'}",
        "{'name': 'measurabl/writes'}",
        "{'preset': 'roblox', 'cost': 9999}",
        "{'preset': 'roblx'}",
        "{'preset': ['roblox']}"
      })
  void validatingFindsWhatLoadingFinds(String rule) throws Exception {
    Path file = write("a.json", "{'rules': [" + rule + ", {'preset': 'measurabl'}]}");
    RuleFiles.Snapshot files = RuleFiles.of(file.toString()).snapshot();
    assertThatThrownBy(files::validate).hasMessage(catchThrowable(files::load).getMessage());
  }

  @Test
  void aCommaInAnExistingPathIsOrdinary() throws Exception {
    assertThat(load(write("Smith, J/a.json", named("a")))).containsExactly("a");
  }

  @Test
  void colonsBackslashesAndSpacesAreOrdinary() throws Exception {
    assertThat(RuleFiles.of("C:\\Program Files\\a.json,\\\\server\\share\\b.json").names())
        .containsExactly("C:\\Program Files\\a.json", "\\\\server\\share\\b.json");
  }

  @Test
  void saysWhatIsMissing() {
    assertThatThrownBy(() -> RuleFiles.of("preset:roblx"))
        .hasMessage("preset:roblx: unknown preset; did you mean \"roblox\"?");
    assertThatThrownBy(() -> load("roblox")).hasMessageContaining("did you mean preset:roblox?");
    assertThatThrownBy(() -> load("absent.json"))
        .hasMessage("absent.json: no such file or directory");
    assertThatThrownBy(() -> load(directory)).hasMessageContaining("holds no *.json");
    assertThatThrownBy(() -> load(",")).hasMessageContaining("names no rule file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsWhatWindowsEditorsSave(String charset) throws Exception {
    Path file = directory.resolve("a.json");
    Files.writeString(
        file, "\uFEFF{\"rules\":\r\n[{\"name\": \"café\"}]}\r\n", Charset.forName(charset));
    assertThat(load(file)).containsExactly("café");
  }

  @Test
  void aStoreDirectoryIsRelativeToItsFile() throws Exception {
    Path file = write("conf/a.json", "{'store': {'file': '../usage'}}");
    assertThat(RuleFiles.of(file.toString()).load().store().directory())
        .isEqualTo(directory.resolve("usage"));
  }

  @Test
  void aFileOnTrialCannotSwitchOffTheOthers() throws Exception {
    write("a.json", named("a"));
    write("b.json", "{'mode': 'observe', 'rules': [{'name': 'b'}]}");
    assertThatThrownBy(() -> load(directory)).hasMessageContaining("a.json must state it too");
    write("b.json", "{'mode': 'observe'}");
    assertThat(RuleFiles.of(directory.toString()).load().mode()).isEqualTo(Mode.OBSERVE);
    write("c.json", "{'mode': 'enforce'}");
    assertThatThrownBy(() -> load(directory)).hasMessageContaining("an earlier one says otherwise");
  }

  @Test
  void aSnapshotSeesALinkSwappedToAFileOfTheSameSizeAndTime() throws Exception {
    Path before = write("..v1/a.json", named("a"));
    Files.setLastModifiedTime(write("..v2/a.json", named("b")), Files.getLastModifiedTime(before));
    Path data = Files.createSymbolicLink(directory.resolve("..data"), Path.of("..v1"));
    Files.createSymbolicLink(directory.resolve("a.json"), Path.of("..data/a.json"));
    RuleFiles files = RuleFiles.of(directory.toString());
    RuleFiles.Snapshot first = files.snapshot();
    assertThat(files.snapshot()).isEqualTo(first);

    Files.delete(data);
    RuleFiles.Snapshot dangling = files.snapshot();
    assertThat(dangling).isNotEqualTo(first).isEqualTo(files.snapshot());
    assertThatThrownBy(dangling::load).hasMessageContaining("no such file");

    Files.createSymbolicLink(data, Path.of("..v2"));
    assertThat(files.snapshot()).isNotEqualTo(first);
    assertThat(load(directory)).containsExactly("b");
    assertThat(first.load().rules().get(0).name()).isEqualTo("a");
  }

  @Test
  void refusesAHugeOrDeepFile() throws Exception {
    Path deep = write("a.json", "{'rules': " + "[".repeat(100_000));
    assertThatThrownBy(() -> load(deep)).hasMessageEndingWith(":1:74: nested more than 64 deep");
    try (RandomAccessFile sparse = new RandomAccessFile(deep.toFile(), "rw")) {
      sparse.setLength(RuleFiles.MAX_BYTES + 1);
    }
    assertThatThrownBy(() -> load(deep)).hasMessageContaining("larger than 16 MB");
  }
}
