package dev.ratelimit.client;

import dev.ratelimit.engine.Call;
import dev.ratelimit.headers.Response;
import java.io.IOException;
import java.util.concurrent.CancellationException;

/**
 * The loop of a blocking client: get a permit, send, report the outcome, and if the engine says so
 * discard the response and start again. An adapter supplies the steps.
 *
 * @param <R> the client's response
 */
public abstract class BlockingExchange<R> {
  /** Sends the request once, and returns when the response headers are in. */
  protected abstract R send() throws Throwable;

  protected abstract Response describe(R response);

  /** Whether the very same request, body and all, can be sent again. */
  protected abstract boolean repeatable(R response);

  /** Frees the connection of a response that the application will not see. See {@link Drain}. */
  protected abstract void discard(R response) throws IOException;

  /** Blocks for a permit. Override it to connect the client's way to cancel to the call's. */
  protected void await(Call call) throws IOException, InterruptedException {
    call.await();
  }

  /** What the client throws when its thread is interrupted. */
  protected Exception interrupted() {
    return Failures.interrupted();
  }

  /** What the client throws when its call is cancelled. */
  protected Exception cancelled() {
    return new IOException("Canceled");
  }

  /** False while the thread holds something, such as a connection, that other calls need. */
  protected boolean mayWait() {
    return true;
  }

  /** Returns the response that the application is to see. */
  public final R run(Invocation invocation, Call call) throws Throwable {
    boolean waits = mayWait() && !Nesting.isNested();
    while (true) {
      if (waits) {
        awaitPermit(invocation, call);
      } else {
        call.charge();
      }
      R response;
      boolean nested = Nesting.enter();
      try {
        response = send();
        if (!call.answered(describe(response), waits && repeatable(response))) {
          return response;
        }
      } catch (Throwable e) {
        call.failed(Failures.mayHaveSent(e));
        throw e;
      } finally {
        Nesting.leave(nested);
      }
      invocation.discardResult();
      discard(response);
    }
  }

  private void awaitPermit(Invocation invocation, Call call) throws Exception {
    try {
      await(call);
    } catch (InterruptedException e) {
      throw invocation.deliberate(interrupted());
    } catch (CancellationException e) {
      throw invocation.deliberate(cancelled());
    }
  }
}
