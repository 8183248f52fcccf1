package dev.ratelimit.client.okhttp;

import dev.ratelimit.client.Interceptor;
import dev.ratelimit.client.Invocation;
import dev.ratelimit.client.WeakIdentityMap;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/** Hooks the start of an enqueued call on a thread of the dispatcher. */
class Dispatch implements Interceptor {
  /** Clients whose interceptors have changed what the rules see of a request. */
  static final WeakIdentityMap<OkHttpClient, Boolean> REWRITING = new WeakIdentityMap<>();

  private final Seat.Internals internals;

  Dispatch() {
    this("okhttp3.internal.connection.RealCall");
  }

  Dispatch(String realCall) {
    Connect.requireVersion();
    internals = new Seat.Internals(realCall);
  }

  @Override
  public @Nullable Object intercept(Invocation invocation) throws Throwable {
    Seat seat = new Seat(internals, invocation.self());
    Trip trip = Trip.find(seat.call);
    if (trip == null) {
      return UNTOUCHED;
    }
    Reservation reservation = trip.reservation;
    // A response from the cache needs no permit, so it must not wait for one.
    if (reservation == null && seat.client.cache() == null && REWRITING.get(seat.client) == null) {
      reservation = new Reservation(invocation.gate(), seat.call);
      trip.reservation = reservation;
      if (!reservation.permit.isDone()) {
        seat.leaveUntil(reservation.permit);
        return null;
      }
    }
    trip.seat = seat;
    try {
      return invocation.proceed();
    } finally {
      trip.seat = null;
    }
  }

  /** Up to 4.3, RealCall is in the top package. */
  static final class Early extends Dispatch {
    Early() {
      super("okhttp3.RealCall");
    }
  }
}
