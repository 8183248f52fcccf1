package dev.ratelimit.client.okhttp;

import static java.util.stream.Collectors.joining;

import dev.ratelimit.client.Members;
import java.util.List;
import okhttp3.Cookie;
import okhttp3.CookieJar;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.Request;
import okhttp3.Response;

/** The client handles cookies above the point where a request is sent again. */
final class Cookies {
  private Cookies() {}

  /** Stores the cookies of a discarded response, and returns the request with the jar's. */
  static Request keep(Response response, Request request, Interceptor.Chain chain) {
    Members.Slot<CookieJar> chosen = Layout.CHOSEN_JAR;
    CookieJar jar =
        chosen == null ? Layout.CLIENT.get(chain.call()).cookieJar() : chosen.get(chain);
    if (jar == CookieJar.NO_COOKIES) {
      return request;
    }
    HttpUrl url = request.url();
    List<Cookie> received = Cookie.parseAll(url, response.headers());
    if (received.isEmpty()) {
      return request;
    }
    // As in BridgeInterceptor, the application's own header stands only while the jar has none.
    boolean own = jar.loadForRequest(url).isEmpty();
    jar.saveFromResponse(url, received);
    String header =
        jar.loadForRequest(url).stream()
            .map(cookie -> cookie.name() + "=" + cookie.value())
            .collect(joining("; "));
    if (!header.isEmpty()) {
      return request.newBuilder().header("Cookie", header).build();
    }
    return own ? request : request.newBuilder().removeHeader("Cookie").build();
  }
}
