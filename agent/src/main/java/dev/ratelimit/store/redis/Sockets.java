package dev.ratelimit.store.redis;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * Opens sockets that neither use nor disturb the application's settings: they take no proxy, and
 * leave the default TLS context for the application to set up when it is ready.
 */
final class Sockets {
  /** For each wait on the network, so that the JVM's own slow start does not count. */
  private static final int TIMEOUT_MILLIS = 220;

  private final boolean tls;
  private @Nullable SSLSocketFactory factory;

  Sockets(boolean tls) {
    this.tls = tls;
  }

  Socket open(InetSocketAddress host) {
    try {
      // Before connecting: it is slow, and a server does not wait long for a handshake.
      SSLSocketFactory secure = tls ? factory() : null;
      Socket socket = connect(host);
      return secure == null ? socket : shakeHands(secure, socket, host);
    } catch (IOException | GeneralSecurityException e) {
      // The application may yet name its trust store.
      factory = e instanceof SSLException ? null : factory;
      throw new JedisConnectionException(e);
    }
  }

  private static Socket connect(InetSocketAddress host) throws IOException {
    InetAddress[] addresses = InetAddress.getAllByName(host.getHostString());
    for (int i = 0; ; i++) {
      Socket socket = new Socket(Proxy.NO_PROXY);
      try {
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.connect(new InetSocketAddress(addresses[i], host.getPort()), TIMEOUT_MILLIS);
        return socket;
      } catch (IOException e) {
        socket.close();
        if (i == addresses.length - 1) {
          throw e;
        }
      }
    }
  }

  private static Socket shakeHands(SSLSocketFactory secure, Socket plain, InetSocketAddress host)
      throws IOException {
    try {
      SSLSocket socket =
          (SSLSocket) secure.createSocket(plain, host.getHostString(), host.getPort(), true);
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
      socket.startHandshake();
      return socket;
    } catch (IOException e) {
      plain.close();
      throw e;
    }
  }

  private SSLSocketFactory factory() throws GeneralSecurityException {
    if (factory == null) {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, null, null);
      factory = context.getSocketFactory();
    }
    return factory;
  }
}
