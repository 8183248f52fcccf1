package app.contract;

/** Makes calls with one client. It has a public constructor that takes {@link Settings}. */
public interface Driver {
  /** A blocking driver replies before it returns. An exception counts as the reply. */
  void call(Order order, Reply reply) throws Exception;
}
