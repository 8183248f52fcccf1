package app.contract;

import java.net.URI;
import org.springframework.http.HttpMethod;
import org.springframework.http.RequestEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.web.client.DefaultResponseErrorHandler;
import org.springframework.web.client.RestTemplate;

/** Spring's RestTemplate as it comes, on HttpURLConnection. */
@SuppressWarnings("deprecation")
public final class SpringRestTemplate implements Driver {
  private final RestTemplate template = new RestTemplate();

  public SpringRestTemplate(Settings settings) {
    template.setErrorHandler(
        new DefaultResponseErrorHandler() {
          @Override
          public boolean hasError(ClientHttpResponse response) {
            return false;
          }
        });
  }

  @Override
  public void call(Order order, Reply reply) {
    RequestEntity.BodyBuilder request =
        RequestEntity.method(HttpMethod.valueOf(order.method), URI.create(order.url));
    order.headers.forEach(request::header);
    answer(
        reply,
        template.exchange(
            order.body == null ? request.build() : request.body(order.body), byte[].class));
  }

  static void answer(Reply reply, ResponseEntity<byte[]> entity) {
    // Every version prints "<status ...", and none has a getter for it that the others have.
    int status = Integer.parseInt(entity.toString().substring(1, 4));
    reply.answer(status, entity.getHeaders().getFirst(Reply.HEADER), entity.getBody());
  }
}
