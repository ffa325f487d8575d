// jdk.internal.misc.Unsafe, on which the library builds its atomics, buffers, locks and reflection. A place is an
// object and a byte offset, or null and an address.
#pragma once

#include <atomic>
#include <cstdint>

namespace tosca {

// What Unsafe.allocateMemory has handed out and not got back, direct buffers included.
struct UnsafeMemory {
  std::atomic<int64_t> bytes = 0;
  std::atomic<int64_t> blocks = 0;
};
extern UnsafeMemory unsafeMemory;

}  // namespace tosca
