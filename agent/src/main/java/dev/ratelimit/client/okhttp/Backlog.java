package dev.ratelimit.client.okhttp;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import okhttp3.Dispatcher;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the threads on which a dispatcher's calls wait. Each seat that such a call gives up can
 * start one more. So once they are many, a host that has its share of them starts no further call:
 * those wait here for their turn, with neither a seat nor a thread.
 *
 * <p>A turn is passed on whenever a call to the host stops waiting on its thread or leaves it, so
 * one is always under way while any call waits here.
 */
final class Backlog {
  private static final int SPARE_THREADS = 64;

  private final Map<String, Integer> blockedByHost = new HashMap<>();
  private final Map<String, Deque<CompletableFuture<Void>>> turnsByHost = new HashMap<>();
  private int blocked;

  synchronized void blocks(String host) {
    blocked++;
    blockedByHost.merge(host, 1, Integer::sum);
  }

  synchronized void unblocks(String host) {
    blocked--;
    blockedByHost.computeIfPresent(host, (same, count) -> count == 1 ? null : count - 1);
  }

  /**
   * Null if a call to this host may start now.
   *
   * @param again whether the call has had a turn, and so keeps its place
   */
  @Nullable CompletableFuture<Void> turn(String host, Dispatcher dispatcher, boolean again) {
    int share = dispatcher.getMaxRequestsPerHost();
    synchronized (this) {
      if (!isFull(host, share)) {
        return null;
      }
      CompletableFuture<Void> turn = new CompletableFuture<>();
      Deque<CompletableFuture<Void>> turns =
          turnsByHost.computeIfAbsent(host, same -> new ArrayDeque<>());
      if (again) {
        turns.addFirst(turn);
      } else {
        turns.addLast(turn);
      }
      return turn;
    }
  }

  /** Gives the host's next call its turn, if there is room. A cancelled one has taken its own. */
  void passOn(String host, Dispatcher dispatcher) {
    int share = dispatcher.getMaxRequestsPerHost();
    CompletableFuture<Void> turn;
    do {
      turn = next(host, share);
    } while (turn != null && !turn.complete(null));
  }

  private synchronized @Nullable CompletableFuture<Void> next(String host, int share) {
    Deque<CompletableFuture<Void>> turns = turnsByHost.get(host);
    if (turns == null || isFull(host, share)) {
      return null;
    }
    if (turns.size() == 1) {
      turnsByHost.remove(host);
    }
    return turns.poll();
  }

  private boolean isFull(String host, int share) {
    return blocked >= SPARE_THREADS && blockedByHost.getOrDefault(host, 0) >= share;
  }
}
