package app.sdk;

import com.stripe.StripeClient;
import com.stripe.exception.StripeException;
import com.stripe.param.CustomerCreateParams;

/** Creates four customers with stripe-java at the given address, and prints their ids. */
public final class StripeCustomers {
  private StripeCustomers() {}

  public static void main(String[] arguments) throws StripeException {
    StripeClient stripe =
        StripeClient.builder().setApiKey("not-a-key").setApiBase(arguments[0]).build();
    for (int i = 0; i < 4; i++) {
      CustomerCreateParams customer = CustomerCreateParams.builder().setName("user" + i).build();
      System.out.println(stripe.v1().customers().create(customer).getId());
    }
  }
}
