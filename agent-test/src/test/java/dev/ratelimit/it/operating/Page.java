package dev.ratelimit.it.operating;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A page of the manual, from which tests take what a reader would copy. */
record Page(String text) {
  static final Path DOCS = Path.of("../docs").toAbsolutePath().normalize();
  static final Page OPERATING = named("operating.md");
  static final Page RECIPES = named("recipes.md");

  static Page named(String name) {
    try {
      return new Page(Files.readString(DOCS.resolve(name)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Page section(String heading) {
    return new Page(text.split("\n## " + heading + "\n")[1].split("\n## ")[0]);
  }

  List<String> blocks(String language) {
    return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
        .matcher(text)
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  /** The shell commands, without their comments. */
  List<String> commands() {
    return blocks("sh").stream()
        .flatMap(String::lines)
        .map(line -> line.replaceFirst(" +#.*", ""))
        .toList();
  }
}
