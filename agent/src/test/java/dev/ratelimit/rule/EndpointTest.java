package dev.ratelimit.rule;

import static dev.ratelimit.rule.Requests.request;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "42",
        "-7",
        "3f2504e0-4f89-11d3-9a0c-0305e82c3301",
        "deadbeefcafe",
        "a1b2c3",
        "ann@example.com",
        "ann%40example.com",
        "user-2",
        "cus_NffrFeUfNV2Hib",
        "xKqPzRmWvTbYnLcD",
        "abcdefghijklmnopqrstuvwxyz",
        "2024-01-31",
        "bot123456:ABC-DEF",
        "eyJhbGciOiJI.eyJzdWIiOiIx.SflKxwRJ",
        "a%0Ab",
        "a%2Fb",
        "TOPSECRETVALUE"
      })
  void foldsIds(String id) {
    assertThat(Endpoint.of(request("GET /users/" + id + "/posts?token=t")))
        .isEqualTo("GET /users/{id}/posts");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/",
        "/v1/users",
        "/api/v10/oauth2/token",
        "/v2beta1/data-stores:snapshot",
        "/services/data/v59.0/query",
        "/2.0/$batch",
        "/api/chat.postMessage",
        "/users/@me",
        "/waste_meters.json",
        "/v1/assets-thumbnail-3d",
        "/orderedDataStores",
        "/.well-known/keys"
      })
  void keepsNames(String path) {
    assertThat(Endpoint.of(request("GET " + path))).isEqualTo("GET " + path);
  }

  @ParameterizedTest
  @CsvSource({
    "/universes/12:publishMessage, /universes/{id}:publishMessage",
    "/orders/12.json, /orders/{id}.json",
    "//a/./b/, /a/b"
  })
  void keepsWhatNamesTheOperation(String path, String folded) {
    assertThat(Endpoint.of(request("post " + path))).isEqualTo("POST " + folded);
  }

  @Test
  void isShortWhateverThePath() {
    assertThat(Endpoint.of(request("GET " + "/a".repeat(10_000))))
        .isEqualTo("GET " + "/a".repeat(16) + "/**");
  }
}
