package dev.ratelimit.it.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Packs a jar, war or bundle. Nothing is compressed, as Spring Boot requires of nested jars. */
final class Archive {
  private final Map<String, byte[]> entries = new LinkedHashMap<>();

  Archive(String... manifest) {
    text("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n" + String.join("\n", manifest) + "\n");
  }

  Archive text(String name, String text) {
    entries.put(name, text.getBytes(UTF_8));
    return this;
  }

  Archive classes(String directory, Class<?>... types) throws IOException {
    for (Class<?> type : types) {
      String file = type.getName().replace('.', '/') + ".class";
      try (InputStream in = type.getResourceAsStream("/" + file)) {
        entries.put(directory + file, in.readAllBytes());
      }
    }
    return this;
  }

  Archive jars(String directory, List<Path> jars) throws IOException {
    for (Path jar : jars) {
      entries.put(directory + jar.getFileName(), Files.readAllBytes(jar));
    }
    return this;
  }

  /** Adds the entries of another jar that are not here yet. */
  Archive contentOf(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        entries.putIfAbsent(entry.getName(), zip.getInputStream(entry).readAllBytes());
      }
    }
    return this;
  }

  Path writeTo(Path file) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (Map.Entry<String, byte[]> content : entries.entrySet()) {
        CRC32 crc = new CRC32();
        crc.update(content.getValue());
        ZipEntry entry = new ZipEntry(content.getKey());
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(content.getValue().length);
        entry.setCrc(crc.getValue());
        zip.putNextEntry(entry);
        zip.write(content.getValue());
      }
    }
    return file;
  }
}
