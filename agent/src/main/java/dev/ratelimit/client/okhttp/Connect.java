package dev.ratelimit.client.okhttp;

import dev.ratelimit.client.BlockingExchange;
import dev.ratelimit.client.Interceptor;
import dev.ratelimit.client.Invocation;
import dev.ratelimit.client.Members;
import dev.ratelimit.client.Nesting;
import dev.ratelimit.client.Permits;
import dev.ratelimit.engine.Call;
import dev.ratelimit.headers.Response;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import okhttp3.Headers;
import org.jspecify.annotations.Nullable;

/** Hooks ConnectInterceptor. Every hop passes it, unless the cache has the response. */
final class Connect implements Interceptor {
  private static final Members.Slot<okhttp3.Request> REQUEST = Layout.CHAIN.field("request");

  Connect() {
    Layout.requireVersion();
  }

  @Override
  public Object intercept(Invocation invocation) throws Throwable {
    okhttp3.Interceptor.Chain chain = invocation.argument(0, okhttp3.Interceptor.Chain.class);
    okhttp3.Request request = chain.request();
    Trip trip = Trip.find(chain.call());
    Seat seat = trip == null ? null : trip.seat;
    Reservation reservation = trip == null ? null : trip.reservation;
    if (seat != null && reservation != null && reservation.isOpen()) {
      Nesting.leave(false);
      if (reservation.redeem(request)) {
        return run(invocation, reservation.call, seat, reservation.permit);
      }
      Dispatch.REWRITING.put(seat.client, true);
    }
    Call call = Trip.open(invocation.gate(), chain.call(), request, Trip.headers(request));
    return run(invocation, call, seat, null);
  }

  private static Object run(
      Invocation invocation,
      @Nullable Call call,
      @Nullable Seat seat,
      @Nullable CompletableFuture<Void> reserved)
      throws Throwable {
    return call == null
        ? UNTOUCHED
        : new Exchange(invocation, call, seat, reserved).run(invocation, call);
  }

  private static final class Exchange extends BlockingExchange<okhttp3.Response> {
    private final Invocation invocation;
    private final Call call;
    private final okhttp3.Interceptor.Chain chain;
    private okhttp3.Request request;
    private final @Nullable Seat seat;
    private @Nullable CompletableFuture<Void> reserved;

    Exchange(
        Invocation invocation,
        Call call,
        @Nullable Seat seat,
        @Nullable CompletableFuture<Void> reserved) {
      this.invocation = invocation;
      this.call = call;
      this.seat = seat;
      this.reserved = reserved;
      chain = invocation.argument(0, okhttp3.Interceptor.Chain.class);
      request = KeptBody.keep(chain.request());
    }

    @Override
    protected void await(Call same) throws IOException, InterruptedException {
      CompletableFuture<Void> permit = reserved;
      reserved = null;
      if (permit != null) {
        Permits.await(call, permit);
        call.progress();
      } else if (seat != null) {
        seat.await(call);
      } else {
        Permits.await(call);
      }
    }

    @Override
    protected okhttp3.Response send() throws Throwable {
      if (request != chain.request()) {
        REQUEST.set(chain, request); // this link of the chain is made for this hop alone
      }
      return (okhttp3.Response) Upload.during(call, invocation);
    }

    @Override
    protected Response describe(okhttp3.Response response) {
      Headers headers = response.headers();
      return new Response() {
        @Override
        public int status() {
          return response.code();
        }

        @Override
        public void forEachHeader(BiConsumer<String, String> nameAndValue) {
          for (int i = 0; i < headers.size(); i++) {
            nameAndValue.accept(headers.name(i), headers.value(i));
          }
        }
      };
    }

    @Override
    protected boolean repeatable(okhttp3.Response response) {
      return KeptBody.repeatable(request.body());
    }

    @Override
    protected void discard(okhttp3.Response response) {
      request = Cookies.keep(response, request, chain);
      response.close(); // which reads on for at most 100 ms
      Routes.renew(chain);
    }
  }
}
