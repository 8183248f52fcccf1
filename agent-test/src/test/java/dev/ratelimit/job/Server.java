package dev.ratelimit.job;

import java.net.URI;

/** A rate-limited server on loopback that a job is sent to. */
public interface Server {
  URI url();

  /** The requests that it has refused so far. */
  int refused();

  void stop();
}
