package app.contract;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** What the application tells the test: that the driver has returned, or how the call ended. */
public final class Event implements Serializable {
  private static final long serialVersionUID = 1;

  public long id;
  public boolean ended;

  /** The most threads that the JVM has had, at the end of an order for many calls. */
  public int peakThreads;

  /** The answer to a census. */
  public long keptCalls;

  public int status;

  /** The response's {@link Reply#HEADER}. */
  public String header;

  public String body;

  /** The exception's class and its superclasses. Empty if there was a response. */
  public final List<String> failure = new ArrayList<>();

  public String stackTrace;

  @Override
  public String toString() {
    return failure.isEmpty() ? "status " + status : stackTrace;
  }
}
