package dev.ratelimit.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BodyCopyTest {
  private static final int LIMIT = 1024 * 1024;

  @ParameterizedTest
  @ValueSource(ints = {1, 1000, 100_000, LIMIT})
  void keepsEveryByteUpToTheLimitHoweverItIsCutUp(int piece) {
    byte[] body = new byte[LIMIT];
    new Random(piece).nextBytes(body);
    BodyCopy copy = new BodyCopy(LIMIT);

    for (int at = 0; at < LIMIT; at += piece) {
      copy.append(body, at, Math.min(piece, LIMIT - at));
    }
    assertThat(copy.bytes()).isEqualTo(body);

    copy.append(body, 0, 1);
    assertThat(copy.size()).isEqualTo(-1);
  }

  @Test
  void leavesABufferAsItWas() {
    ByteBuffer buffer = ByteBuffer.wrap(new byte[] {1, 2, 3, 4}, 1, 2).asReadOnlyBuffer();
    BodyCopy copy = new BodyCopy();

    copy.append(buffer);

    assertThat(copy.bytes()).containsExactly(2, 3);
    assertThat(buffer.remaining()).isEqualTo(2);
  }

  @Test
  void keepsNothingOfABodyThatIsDeclaredTooLong() {
    assertThat(new BodyCopy(LIMIT + 1).makeRoom(1)).isFalse();
  }
}
