package app.jdk;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.Collections;
import java.util.List;

/** Chooses the loopback proxy whose port is a URL's query, and after that none. */
final class OnceByProxy extends ProxySelector {
  private boolean used;

  @Override
  public synchronized List<Proxy> select(URI uri) {
    if (used || uri.getQuery() == null) {
      return Collections.singletonList(Proxy.NO_PROXY);
    }
    used = true;
    SocketAddress proxy = new InetSocketAddress("127.0.0.1", Integer.parseInt(uri.getQuery()));
    return Collections.singletonList(new Proxy(Proxy.Type.HTTP, proxy));
  }

  @Override
  public void connectFailed(URI uri, SocketAddress address, IOException failure) {}
}
