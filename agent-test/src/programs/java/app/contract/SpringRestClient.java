package app.contract;

import java.net.URI;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** Spring's RestClient on java.net.http. */
public class SpringRestClient implements Driver {
  private final RestClient client;

  public SpringRestClient(Settings settings) {
    this(new JdkClientHttpRequestFactory(new JavaNetHttp(settings).client));
  }

  SpringRestClient(ClientHttpRequestFactory factory) {
    client = RestClient.builder().requestFactory(factory).build();
  }

  @Override
  public void call(Order order, Reply reply) {
    RestClient.RequestBodySpec request =
        client.method(HttpMethod.valueOf(order.method)).uri(URI.create(order.url));
    order.headers.forEach(request::header);
    if (order.body != null) {
      request.body(order.body);
    }
    SpringRestTemplate.answer(
        reply,
        request.retrieve().onStatus(status -> true, (sent, ignored) -> {}).toEntity(byte[].class));
  }

  /** On Reactor Netty. */
  public static final class Reactor extends SpringRestClient {
    public Reactor(Settings settings) {
      super(new ReactorClientHttpRequestFactory(ReactorNetty.client(settings)));
    }
  }
}
