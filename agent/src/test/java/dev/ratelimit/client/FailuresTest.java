package dev.ratelimit.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.util.List;
import java.util.concurrent.CompletionException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;

class FailuresTest {
  @Test
  void nothingLeavesBeforeTheNameSocketAndHandshakeAreThere() {
    assertThat(
            List.of(
                new UnknownHostException(),
                new CompletionException(new IOException(new ConnectException())),
                new SocketTimeoutException("Connect timed out"),
                new HttpConnectTimeoutException(""),
                new SSLHandshakeException("")))
        .noneMatch(Failures::mayHaveSent);
  }

  @Test
  void anyOtherFailureMayHaveReachedTheServer() {
    IOException cycle = new IOException();
    cycle.initCause(new IOException(cycle));

    assertThat(
            List.of(
                new SocketTimeoutException("Read timed out"),
                new SocketTimeoutException(),
                new SocketException("Connection reset"),
                new HttpTimeoutException(""),
                new SSLException(""),
                cycle))
        .allMatch(Failures::mayHaveSent);
  }
}
