package dev.ratelimit.client.okhttp;

import dev.ratelimit.client.BodyCopy;
import dev.ratelimit.client.Members;
import java.io.IOException;
import java.lang.ref.WeakReference;
import okhttp3.FormBody;
import okhttp3.MediaType;
import okhttp3.MultipartBody;
import okhttp3.RequestBody;
import okio.Buffer;
import okio.BufferedSink;
import okio.ForwardingSink;
import okio.Okio;
import org.jspecify.annotations.Nullable;

/**
 * A request body that is sent again from a copy. A body of the application's own may read from a
 * stream whatever {@code isOneShot} says, and would then be sent short.
 */
final class KeptBody extends RequestBody {
  private final RequestBody body;
  private final BodyCopy copy;
  private boolean started;
  private boolean kept;

  private KeptBody(RequestBody body, @Nullable Spare spare) {
    this.body = body;
    if (spare != null && spare.of.get() == body) {
      copy = spare.copy;
      started = true;
      kept = true;
    } else {
      copy = new BodyCopy();
    }
  }

  /** The request to send in this one's place. */
  static okhttp3.Request keep(okhttp3.Request request, @Nullable Spare spare) {
    RequestBody body = request.body();
    if (body == null || isStable(body) || says(Layout.DUPLEX, body)) {
      return request;
    }
    return request.newBuilder().method(request.method(), new KeptBody(body, spare)).build();
  }

  /** Null unless the whole of this body has been copied. */
  static @Nullable Spare spare(@Nullable RequestBody body) {
    return body instanceof KeptBody && ((KeptBody) body).kept ? new Spare((KeptBody) body) : null;
  }

  static boolean repeatable(@Nullable RequestBody body) {
    if (body instanceof KeptBody) {
      return ((KeptBody) body).kept || !((KeptBody) body).started;
    }
    return body == null || isStable(body);
  }

  /** Whether it is made only of OkHttp's own bodies for bytes, text, forms and files. */
  private static boolean isStable(RequestBody body) {
    if (body instanceof MultipartBody) {
      for (MultipartBody.Part part : ((MultipartBody) body).parts()) {
        if (!isStable(part.body())) {
          return false;
        }
      }
      return true;
    }
    return body instanceof FormBody
        || (body.getClass().getName().startsWith("okhttp3.RequestBody$")
            && !says(Layout.ONE_SHOT, body));
  }

  private static boolean says(Members.@Nullable Action<Boolean> flag, RequestBody body) {
    return flag != null && flag.call(body);
  }

  @Override
  public @Nullable MediaType contentType() {
    return body.contentType();
  }

  @Override
  public long contentLength() throws IOException {
    return body.contentLength();
  }

  @Override
  public boolean isOneShot() {
    return says(Layout.ONE_SHOT, body);
  }

  @Override
  public void writeTo(BufferedSink sink) throws IOException {
    if (kept) {
      sink.write(copy.bytes());
    } else if (started) {
      body.writeTo(sink);
    } else {
      started = true;
      Tee tee = new Tee(sink);
      BufferedSink buffered = Okio.buffer(tee);
      body.writeTo(buffered);
      if (!tee.closed) {
        buffered.emit();
      }
      kept = copy.size() >= 0;
    }
  }

  /** A copy for later hops, which OkHttp makes with the application's body, spent as it may be. */
  static final class Spare {
    /** Weak, since the body may lead back to its call. */
    private final WeakReference<RequestBody> of;

    private final BodyCopy copy;

    private Spare(KeptBody source) {
      of = new WeakReference<>(source.body);
      copy = source.copy;
    }
  }

  private final class Tee extends ForwardingSink {
    boolean closed;

    Tee(BufferedSink sink) {
      super(sink);
    }

    @Override
    public void write(Buffer source, long count) throws IOException {
      if (copy.makeRoom(count)) {
        byte[] bytes = source.clone().readByteArray(count);
        copy.append(bytes, 0, bytes.length);
      }
      super.write(source, count);
    }

    @Override
    public void close() throws IOException {
      closed = true;
      super.close();
    }
  }
}
