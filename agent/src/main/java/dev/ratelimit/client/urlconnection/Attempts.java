package dev.ratelimit.client.urlconnection;

import static dev.ratelimit.client.urlconnection.Internals.JDK;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ratelimit.client.BlockingExchange;
import dev.ratelimit.client.BodyCopy;
import dev.ratelimit.client.Drain;
import dev.ratelimit.client.Failures;
import dev.ratelimit.client.Invocation;
import dev.ratelimit.client.urlconnection.Progress.Step;
import dev.ratelimit.engine.Call;
import dev.ratelimit.headers.Response;
import dev.ratelimit.log.Log;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Waits for, and sends again, one request of a connection. It swaps the connection's socket as the
 * JDK does for an authentication round, and leaves the rest of its state alone.
 */
final class Attempts extends BlockingExchange<ResponseHead> {
  private static final int CONTINUE = 100;

  private final Invocation invocation;
  private final HttpURLConnection connection;
  private final Progress progress;

  /** Whether the head has gone ahead of the body, with {@code Expect: 100-continue}. */
  private boolean expecting;

  private int readTimeout;
  private @Nullable SocketTimeoutException unanswered;
  private Object isHttp = true;

  Attempts(Invocation invocation, HttpURLConnection connection, Progress progress) {
    this.invocation = invocation;
    this.connection = connection;
    this.progress = progress;
  }

  /** Stands in for the JDK's reading of a response's head, and returns what that returns. */
  Object read() throws Throwable {
    expecting = JDK.streaming.call(connection) && JDK.streamedBody.get(connection) == null;
    Step next = Step.ANSWERED;
    try {
      ResponseHead head = complete(invocation, progress.call());
      if (progress.disconnected) {
        // The JDK would go on to a socket that it no longer has.
        head.clear();
        progress.call().failed(true);
        throw cancelled();
      }
      if (unanswered != null || head.status() == CONTINUE) {
        next = Step.WRITTEN;
      } else if (head.status() == ResponseHead.NONE) {
        progress.call().failed(true);
      }
    } finally {
      progress.step = next;
    }
    if (unanswered != null) {
      throw unanswered;
    }
    return isHttp;
  }

  @Override
  protected ResponseHead send() throws Throwable {
    boolean first = progress.step == Step.WRITTEN;
    if (!first) {
      writeAgainOrFail();
    }
    @Nullable Object[] arguments = invocation.arguments();
    Object lines = JDK.responseHeaders.get(connection);
    arguments[0] = lines;
    try {
      progress.step = first ? Step.READING : Step.REWRITTEN;
      isHttp =
          first
              ? invocation.proceed()
              : JDK.readResponse.call(JDK.socket.get(connection), arguments);
    } catch (IOException | RuntimeException e) {
      if (!expecting || !(e instanceof SocketTimeoutException)) {
        // Even a failure to connect, which here is that of the JDK's own resend.
        progress.call().failed(true);
        throw invocation.deliberate(e);
      }
      // The JDK takes this as leave to send the body, so the request is still in flight.
      unanswered = (SocketTimeoutException) e;
    }
    return new ResponseHead(lines);
  }

  /**
   * After a bug here the JDK cannot take over, since it would read from the socket that is gone.
   */
  private void writeAgainOrFail() throws IOException {
    try {
      writeAgain();
    } catch (SecurityException e) {
      throw invocation.deliberate(e);
    } catch (RuntimeException | LinkageError e) {
      if (progress.disconnected) {
        throw cancelled();
      }
      Log.fault("sending a request again", e);
      throw new IOException("the throttled request could not be sent again", e);
    }
  }

  private void writeAgain() throws IOException {
    try {
      if (progress.disconnected) {
        throw cancelled();
      }
      reconnect();
    } catch (SocketTimeoutException e) {
      progress.call().failed(false);
      // While it expects, the JDK would swallow a time-out and write to a socket that it lacks.
      throw expecting ? (IOException) new ConnectException(e.getMessage()).initCause(e) : e;
    } catch (IOException e) {
      progress.call().failed(false);
      throw e;
    }
    JDK.setCookies.call(connection);
    JDK.writeRequest.call(connection);
    Object socket = JDK.socket.get(connection);
    JDK.ignoreContinue.set(socket, !expecting);
    JDK.setReadTimeout.call(socket, readTimeout);
    if (JDK.streaming.call(connection) && !expecting) {
      writeBody(JDK.output.call(socket), Objects.requireNonNull(progress.body).bytes());
    }
  }

  private void writeBody(OutputStream wire, byte[] body) throws IOException {
    if (JDK.chunkLength.get(connection) == -1) {
      wire.write(body);
    } else {
      if (body.length > 0) {
        wire.write((Integer.toHexString(body.length) + "\r\n").getBytes(US_ASCII));
        wire.write(body);
        wire.write("\r\n".getBytes(US_ASCII));
      }
      wire.write("0\r\n\r\n".getBytes(US_ASCII));
    }
    wire.flush();
  }

  /** Gets a socket if the last one has been given up. The request is past the response cache. */
  void reconnect() throws IOException {
    boolean useCaches = JDK.useCaches.get(connection);
    JDK.useCaches.set(connection, false);
    try {
      connection.connect();
    } catch (RuntimeException e) {
      throw invocation.deliberate(e);
    } finally {
      JDK.useCaches.set(connection, useCaches);
    }
  }

  @Override
  protected boolean isOutcome(ResponseHead head) {
    return unanswered == null && head.status() != CONTINUE && head.status() != ResponseHead.NONE;
  }

  @Override
  protected Response describe(ResponseHead head) {
    return head;
  }

  @Override
  protected boolean repeatable(ResponseHead head) {
    BodyCopy body = progress.body;
    return expecting || !JDK.streaming.call(connection) || (body != null && body.size() >= 0);
  }

  @Override
  protected void discard(ResponseHead head) {
    Object socket = JDK.socket.get(connection);
    // Without one, disconnect() has closed it.
    if (socket != null) {
      release(socket);
    }
    progress.step = Step.ADMITTED;
    head.clear();
  }

  private void release(Object socket) {
    readTimeout = JDK.readTimeout.call(socket);
    InputStream body = JDK.input.call(socket);
    if (expecting) {
      // The server may take the next bytes on this socket for the body that it was promised.
      JDK.close.call(socket);
    } else if (body instanceof BufferedInputStream) {
      // The bare socket: the body is empty, or lasts until the socket closes.
      JDK.keepAliveOrClose.call(socket);
    } else {
      Drain.body(body, () -> JDK.close.call(socket));
    }
    forgetSocket();
  }

  /** A wait gives up the socket that {@code connect()} or a redirect has opened. */
  @Override
  protected void await(Call call) throws IOException, InterruptedException {
    Object socket = JDK.socket.get(connection);
    if (socket == null) {
      call.await();
      return;
    }
    CompletableFuture<Void> permit = call.admit();
    if (!permit.isDone() || permit.isCompletedExceptionally()) {
      JDK.keepAliveOrClose.call(socket);
      forgetSocket();
    }
    try {
      permit.get();
    } catch (InterruptedException e) {
      call.failed(false);
      throw e;
    } catch (ExecutionException e) {
      throw Failures.rethrow(Objects.requireNonNull(e.getCause()));
    }
  }

  private void forgetSocket() {
    JDK.socket.set(connection, null);
    JDK.connected.set(connection, false);
  }

  /** These requests must go on the very socket that they have. */
  @Override
  protected boolean mayWait() {
    return !progress.pinned && !JDK.redirectedToProxy.get(connection);
  }

  /** What {@code disconnect()} makes of a read that is under way. */
  @Override
  protected IOException cancelled() {
    return new SocketException("Socket closed");
  }
}
