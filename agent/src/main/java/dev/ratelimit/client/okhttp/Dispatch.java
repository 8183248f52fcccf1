package dev.ratelimit.client.okhttp;

import dev.ratelimit.client.Interceptor;
import dev.ratelimit.client.Invocation;
import dev.ratelimit.client.WeakIdentityMap;
import java.util.concurrent.CompletableFuture;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/** Hooks the start of an enqueued call on a thread of the dispatcher. */
final class Dispatch implements Interceptor {
  /** Clients whose interceptors have changed what the rules see of a request. */
  static final WeakIdentityMap<OkHttpClient, Boolean> REWRITING = new WeakIdentityMap<>();

  private final Seat.Internals internals;

  Dispatch() {
    Layout.requireVersion();
    internals = new Seat.Internals();
  }

  @Override
  public @Nullable Object intercept(Invocation invocation) throws Throwable {
    Seat seat = new Seat(internals, invocation.self());
    Trip trip = Trip.find(seat.call);
    if (trip == null) {
      return UNTOUCHED;
    }
    try {
      CompletableFuture<Void> awaited =
          trip.reservation == null ? awaited(invocation, trip, seat) : null;
      if (awaited != null) {
        seat.leaveUntil(awaited);
        return null;
      }
      return run(invocation, trip, seat);
    } finally {
      seat.passOn();
    }
  }

  /** What the call must wait for before it starts, if anything. */
  private static @Nullable CompletableFuture<Void> awaited(
      Invocation invocation, Trip trip, Seat seat) {
    CompletableFuture<Void> turn = seat.call.isCanceled() ? null : seat.turn(trip.turn != null);
    if (turn != null) {
      trip.turn = turn;
      if (seat.call.isCanceled()) {
        turn.complete(null);
      }
      return turn;
    }
    // A response from the cache needs no permit, so it must not wait for one.
    if (seat.client.cache() != null || REWRITING.get(seat.client) != null) {
      return null;
    }
    Reservation reservation = new Reservation(invocation.gate(), seat.call);
    trip.reservation = reservation;
    return reservation.permit.isDone() ? null : reservation.permit;
  }

  private static Object run(Invocation invocation, Trip trip, Seat seat) throws Throwable {
    trip.seat = seat;
    try {
      return invocation.proceed();
    } finally {
      trip.seat = null;
    }
  }
}
