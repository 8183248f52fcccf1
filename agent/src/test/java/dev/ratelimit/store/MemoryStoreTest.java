package dev.ratelimit.store;

import dev.ratelimit.store.backend.Backend;

class MemoryStoreTest extends StoreSuite {
  private final MemoryBackend memory = new MemoryBackend();

  @Override
  Backend backend() {
    return memory;
  }
}
