package dev.ratelimit.client.apache5;

import dev.ratelimit.client.Interceptor;
import dev.ratelimit.client.Invocation;
import dev.ratelimit.client.Permits;
import dev.ratelimit.client.PushExchange;
import dev.ratelimit.engine.Call;
import dev.ratelimit.headers.Response;
import java.io.IOException;
import org.apache.hc.client5.http.async.AsyncExecCallback;
import org.apache.hc.client5.http.async.AsyncExecChain;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.ProtocolVersion;
import org.apache.hc.core5.http.nio.AsyncDataConsumer;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.jspecify.annotations.Nullable;

/** Hooks the link of the asynchronous chain that leases a connection. Every hop passes it. */
final class AsyncConnect implements Interceptor {
  @Override
  public @Nullable Object intercept(Invocation invocation) {
    HttpRequest request = invocation.argument(0, HttpRequest.class);
    AsyncExecChain.Scope scope = invocation.argument(2, AsyncExecChain.Scope.class);
    Call call =
        Hops.open(
            invocation.gate(),
            scope.execRuntime,
            scope.route.getTargetHost(),
            request,
            Hops.headers(request));
    if (call == null) {
      return UNTOUCHED;
    }
    boolean pinned =
        scope.execRuntime.isEndpointAcquired() && Hops.authenticatesConnection(scope.clientContext);
    if (!pinned) {
      scope.execRuntime.releaseEndpoint(); // still held after a challenge or a redirect
    }
    scope.cancellableDependency.setDependency(Hops.canceller(call));
    new Exchange(invocation, call, pinned).begin();
    return null;
  }

  private static final class Exchange extends PushExchange<HttpResponse> {
    private final Invocation invocation;
    private final Call call;
    private final HttpRequest request;
    private volatile Header[] headers;
    private final @Nullable AsyncEntityProducer body;
    private final AsyncExecChain.Scope scope;
    private final AsyncExecCallback application;

    Exchange(Invocation invocation, Call call, boolean pinned) {
      super(call, !pinned);
      this.invocation = invocation;
      this.call = call;
      request = invocation.argument(0, HttpRequest.class);
      headers = request.getHeaders();
      body = invocation.argument(1, AsyncEntityProducer.class);
      scope = invocation.argument(2, AsyncExecChain.Scope.class);
      application = invocation.argument(4, AsyncExecCallback.class);
    }

    @Override
    protected boolean abandoned() {
      return scope.cancellableDependency.isCancelled();
    }

    @Override
    protected void transmit(Attempt attempt) throws Throwable {
      @Nullable Object[] arguments = invocation.arguments();
      arguments[1] = body == null ? null : new AttemptBody(body, attempt);
      arguments[4] = new Callback(attempt);
      invocation.proceedWith(arguments);
    }

    @Override
    protected Response describe(HttpResponse response) {
      return Hops.describe(response);
    }

    @Override
    protected boolean repeatable(HttpResponse response) {
      return body == null || body.isRepeatable();
    }

    @Override
    protected void release(HttpResponse response, boolean whole) {
      ProtocolVersion version = response.getVersion();
      // Other calls may be using an HTTP/2 connection, which one stream does not spoil.
      if (whole || (version != null && version.getMajor() >= 2)) {
        scope.execRuntime.releaseEndpoint();
      } else {
        scope.execRuntime.discardEndpoint();
      }
      if (body != null) {
        body.releaseResources();
      }
      request.setHeaders(headers);
      Cookies.keep(response, request, scope.originalRequest, scope.clientContext);
      headers = request.getHeaders();
      scope.cancellableDependency.setDependency(Hops.canceller(call));
    }

    @Override
    protected void refuse(Exception failure) {
      application.failed(
          failure.getClass() == IOException.class ? Permits.refusal(failure) : failure);
    }

    private final class Callback implements AsyncExecCallback {
      private final Attempt attempt;
      private volatile @Nullable Discarding discarding;

      Callback(Attempt attempt) {
        this.attempt = attempt;
      }

      @Override
      public @Nullable AsyncDataConsumer handleResponse(
          HttpResponse response, @Nullable EntityDetails entity) throws HttpException, IOException {
        if (attempt.discards(response)) {
          discarding = entity == null ? null : new Discarding(attempt);
          return discarding;
        }
        Hops.deliver(response, call, repeated());
        return application.handleResponse(response, entity);
      }

      @Override
      public void handleInformationResponse(HttpResponse response)
          throws HttpException, IOException {
        application.handleInformationResponse(response);
      }

      @Override
      public void completed() {
        Discarding rest = discarding;
        if (!attempt.isDiscarded()) {
          call.failed(false); // holds a permit still if a proxy has refused the tunnel
          application.completed();
        } else if (rest == null || rest.hasEnded()) {
          attempt.ended();
        }
      }

      @Override
      public void failed(Exception failure) {
        if (attempt.failed(failure)) {
          application.failed(failure);
        }
      }
    }
  }
}
