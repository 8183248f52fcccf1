package dev.ratelimit.rule;

import static java.net.InetSocketAddress.createUnresolved;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisUrlTest {
  @Test
  void aHostAloneIsEnough() {
    RedisUrl url = RedisUrl.parse("redis://my_cache");
    assertThat(url.hosts()).containsExactly(createUnresolved("my_cache", 6379));
    assertThat(url.tls()).isFalse();
    assertThat(url.password()).isNull();
    assertThat(url.prefix()).isEqualTo("ratelimit");
  }

  @Test
  void credentialsAreDecoded() {
    RedisUrl url = RedisUrl.parse("rediss://app:a%40b+c:%2F%25%C3%A9@[::1]:7000/2?prefix=shop");
    assertThat(url.tls()).isTrue();
    assertThat(url.user()).isEqualTo("app");
    assertThat(url.password()).isEqualTo("a@b+c:/%é");
    assertThat(url.hosts()).containsExactly(createUnresolved("::1", 7000));
    assertThat(url.database()).isEqualTo(2);
    assertThat(url.prefix()).isEqualTo("shop");
  }

  @Test
  void aPasswordNeedsNoColon() {
    RedisUrl url = RedisUrl.parse("redis://hunter2@host");
    assertThat(url.user()).isNull();
    assertThat(url.password()).isEqualTo("hunter2");
  }

  @Test
  void sentinelsNameAMasterAndMayHaveAPasswordOfTheirOwn() {
    RedisUrl url = RedisUrl.parse("rediss-sentinel://:one@a,b:5000/main/1?sentinelPassword=two");
    assertThat(url.topology()).isEqualTo(RedisUrl.Topology.SENTINEL);
    assertThat(url.hosts())
        .containsExactly(createUnresolved("a", 26379), createUnresolved("b", 5000));
    assertThat(url.master()).isEqualTo("main");
    assertThat(url.database()).isOne();
    assertThat(url.password()).isEqualTo("one");
    assertThat(url.sentinelPassword()).isEqualTo("two");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hunter2                                 | starts with redis://
          http://:hunter2@host                    | starts with redis://
          redis://:hunter2@                       | valid host
          redis://:hunter2/x@host                 | percent-encode
          redis://app:hunter2?x@host              | percent-encode
          redis://:hunter2%@host                  | hexadecimal
          redis://:hunter2@host:70000             | port
          redis://:hunter2@host/first             | database
          redis://:hunter2@a,b                    | several hosts
          redis-cluster://:hunter2@a,b/1          | a cluster has one
          redis-sentinel://:hunter2@a,b           | master's name
          redis://host?password=hunter2           | unknown option
          redis://host?sentinelPassword=hunter2   | unknown option
          redis://host?keyStore=hunter2           | unknown option
          rediss://host?keyStorePassword=hunter2  | together
          redis://host?prefix=hunter2&prefix=a    | twice
          redis://host?prefix={hunter2}           | prefix of letters
          """)
  void aBadUrlIsExplainedAndNotQuoted(String text, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RedisUrl.parse(text))
        .withMessageContaining(cause)
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }
}
