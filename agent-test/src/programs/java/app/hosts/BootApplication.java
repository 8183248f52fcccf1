package app.hosts;

import org.springframework.boot.Banner;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.web.client.RestTemplate;

/** A Spring Boot application that fetches through a client from inside its fat jar. */
public class BootApplication implements CommandLineRunner {
  public static void main(String[] arguments) {
    new SpringApplicationBuilder(BootApplication.class).bannerMode(Banner.Mode.OFF).run(arguments);
  }

  @Override
  public void run(String... arguments) {
    RestTemplate rest = new RestTemplate(new HttpComponentsClientHttpRequestFactory());
    for (int i = 0; i < Fetch.CALLS; i++) {
      System.out.println("got " + rest.getForObject(arguments[0], String.class));
    }
  }
}
