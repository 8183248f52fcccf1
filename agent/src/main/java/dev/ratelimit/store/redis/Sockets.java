package dev.ratelimit.store.redis;

import dev.ratelimit.rule.RedisUrl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.GeneralSecurityException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Opens sockets that take no proxy, whatever the application has set. */
final class Sockets {
  /** For each wait on the network, so that the JVM's own slow start does not count. */
  private static final int TIMEOUT_MILLIS = 220;

  private final @Nullable Tls tls;

  Sockets(RedisUrl url) {
    this.tls = url.tls() ? new Tls(url) : null;
  }

  Socket open(InetSocketAddress host) {
    try {
      if (tls == null) {
        return connect(host);
      }
      // Before connecting: it is slow, and a server does not wait long for a handshake.
      tls.prepare();
      return tls.shakeHands(connect(host), host);
    } catch (IOException | GeneralSecurityException e) {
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
}
