package dev.ratelimit.store.redis;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

class CausesTest {
  /** The replies are those of Redis 5, 7 and 8. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ERR Client sent AUTH, but no password is set | it has no password
          ERR wrong number of arguments for 'auth' command | no users before Redis 6
          ERR The user executing the script can't run this command or subcommand | lacks a permission
          ERR ACL failure in script: User ZOOM has no permissions to run the 'time' command | lacks a permission
          MASTERDOWN Link with MASTER is down | lost its master
          ERR SELECT is not allowed in cluster mode | only database 0
          """)
  void anErrorReplyIsPutInOurOwnWords(String reply, String cause) {
    assertThat(Causes.of(new JedisDataException(reply), true)).contains(cause);
  }

  @Test
  void onlyANewConnectionThatIsDroppedPointsToTls() {
    JedisConnectionException dropped = new JedisConnectionException("Unexpected end of stream.");
    assertThat(Causes.of(dropped, true)).contains("rediss://");
    assertThat(Causes.of(dropped, false)).isEqualTo("the connection is lost");
  }
}
