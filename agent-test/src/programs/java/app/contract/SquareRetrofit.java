package app.contract;

import java.io.IOException;
import java.util.Map;
import okhttp3.RequestBody;
import okhttp3.ResponseBody;
import retrofit2.Call;
import retrofit2.Callback;
import retrofit2.Response;
import retrofit2.Retrofit;
import retrofit2.http.Body;
import retrofit2.http.GET;
import retrofit2.http.HTTP;
import retrofit2.http.HeaderMap;
import retrofit2.http.POST;
import retrofit2.http.Url;

/** Retrofit, by {@code enqueue}. */
public final class SquareRetrofit implements Driver {
  public interface Api {
    @GET
    Call<ResponseBody> get(@Url String url, @HeaderMap Map<String, String> headers);

    @HTTP(method = "HEAD")
    Call<Void> head(@Url String url, @HeaderMap Map<String, String> headers);

    @POST
    Call<ResponseBody> post(
        @Url String url, @HeaderMap Map<String, String> headers, @Body RequestBody body);
  }

  private final Api api;

  public SquareRetrofit(Settings settings) {
    api =
        new Retrofit.Builder()
            .baseUrl("http://127.0.0.1/")
            .client(new OkHttp.Enqueue(settings).client)
            .build()
            .create(Api.class);
  }

  @Override
  public void call(Order order, Reply reply) {
    if (order.body != null) {
      enqueue(api.post(order.url, order.headers, OkHttp.body(order)), reply);
    } else if (order.method.equals("HEAD")) {
      enqueue(api.head(order.url, order.headers), reply);
    } else {
      enqueue(api.get(order.url, order.headers), reply);
    }
  }

  private static <T> void enqueue(Call<T> call, Reply reply) {
    reply.onCancel(call::cancel);
    call.enqueue(
        new Callback<T>() {
          @Override
          public void onResponse(Call<T> same, Response<T> response) {
            ResponseBody body =
                response.isSuccessful() ? (ResponseBody) response.body() : response.errorBody();
            try {
              reply.answer(
                  response.code(),
                  response.headers().get(Reply.HEADER),
                  body == null ? null : body.byteStream());
            } catch (IOException e) {
              reply.fail(e);
            }
          }

          @Override
          public void onFailure(Call<T> same, Throwable e) {
            reply.fail(e);
          }
        });
  }
}
