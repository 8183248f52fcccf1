package dev.ratelimit.store;

import static dev.ratelimit.store.Timeline.times;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.engine.Fleet;
import dev.ratelimit.engine.Fleet.Node;
import dev.ratelimit.engine.Fleet.Sent;
import dev.ratelimit.log.WatchedLog;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Records that version 1 has written stay readable, and stay under their names. */
@ExtendWith(WatchedLog.class)
class FormatTest {
  private static final String RULE =
      """
      'key': ['header:X-Case'], 'learn': 'follow',
      'limits': [{'requests': 10, 'per': '1h'}, {'requests': 60, 'per': '1m', 'burst': 20},
                 {'requests': 12, 'per': '1d', 'resetsAt': '06:00', 'zone': 'Europe/Paris'}]
      """;

  private final MemoryBackend memory = new MemoryBackend();
  private final Fleet fleet = new Fleet(() -> memory);

  @BeforeEach
  void loadRecords() throws IOException {
    try (InputStream in = getClass().getResourceAsStream("version-1.txt")) {
      for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
        memory.records.put(line.split(" ")[0], HexFormat.of().parseHex(line.split(" ")[1]));
      }
    }
    // They were written at 1.2 s.
    fleet.run(2_000);
  }

  private List<Long> secondsOfCalls(String key, int count, long millis) {
    List<Sent> calls = fleet.start(RULE).get(count, "X-Case: " + key);
    fleet.run(millis);
    return times(calls).stream().map(time -> time / 1_000).toList();
  }

  @Test
  void threeSpentPermitsAndAHeldOneCountInTheHourAndTheDay() {
    assertThat(secondsOfCalls("used", 10, 3_700_000))
        .containsExactly(2L, 2L, 2L, 2L, 2L, 2L, 3_601L, 3_601L);
  }

  @Test
  void aPauseHolds() {
    assertThat(secondsOfCalls("paused", 1, 60_000)).containsExactly(31L);
  }

  @Test
  void theServersCountHolds() {
    assertThat(secondsOfCalls("counted", 3, 60_000)).containsExactly(2L, 2L, 42L);
  }

  @Test
  void aLearnedLimitHolds() {
    assertThat(secondsOfCalls("learned", 10, 60_000)).hasSize(3);
  }

  @Test
  void aLaterVersionIsNamedAndLeftAlone() {
    for (byte[] record : memory.records.values()) {
      record[0] = 2;
      CRC32 crc = new CRC32();
      crc.update(record, 0, record.length - 4);
      ByteBuffer.wrap(record).putInt(record.length - 4, (int) crc.getValue());
    }
    Node node = fleet.start(RULE);
    List<Sent> calls = node.get(1, "X-Case: used");
    fleet.run(3_000);
    assertThat(times(calls)).hasSize(1);
    assertThat(node.engine().monitor().store())
        .endsWith("failing, it holds a record of format 2, and this agent reads format 1");
    assertThat(memory.records.values()).filteredOn(record -> record[0] == 2).hasSize(4);
  }
}
