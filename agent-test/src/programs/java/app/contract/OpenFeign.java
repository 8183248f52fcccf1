package app.contract;

import feign.Feign;
import feign.HeaderMap;
import feign.RequestLine;
import feign.Response;
import java.io.IOException;
import java.net.URI;
import java.util.Collection;
import java.util.Map;

/** Feign as it comes, on HttpURLConnection and with its own retries. */
public final class OpenFeign implements Driver {
  interface Api {
    @RequestLine("GET")
    Response get(URI url, @HeaderMap Map<String, String> headers);

    @RequestLine("HEAD")
    Response head(URI url, @HeaderMap Map<String, String> headers);

    @RequestLine("POST")
    Response post(URI url, @HeaderMap Map<String, String> headers, byte[] body);
  }

  private final Api api = Feign.builder().target(feign.Target.EmptyTarget.create(Api.class));

  public OpenFeign(Settings settings) {}

  @Override
  public void call(Order order, Reply reply) throws IOException {
    try (Response response = send(order, URI.create(order.url))) {
      Collection<String> header = response.headers().get(Reply.HEADER);
      reply.answer(
          response.status(),
          header == null ? null : header.iterator().next(),
          response.body() == null ? null : response.body().asInputStream());
    }
  }

  private Response send(Order order, URI url) {
    if (order.body != null) {
      return api.post(url, order.headers, order.body);
    }
    return order.method.equals("HEAD") ? api.head(url, order.headers) : api.get(url, order.headers);
  }
}
