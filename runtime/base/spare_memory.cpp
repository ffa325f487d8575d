#include "runtime/base/spare_memory.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "runtime/base/mutex.h"

namespace tosca {
namespace {

constexpr size_t kPieceCount = 16;

Mutex lock;
void* pieces[kPieceCount];
std::atomic<size_t> heldCount = 0;

// A megabyte, unless the pieces would then take over a sixteenth of what the process may have.
size_t pieceBytes() {
  static const size_t bytes = [] {
    rlim_t limit = RLIM_INFINITY;
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
      if (rlimit given{}; getrlimit(resource, &given) == 0) limit = std::min(limit, given.rlim_cur);
    }
    return std::clamp<size_t>(limit / 16 / kPieceCount / kPageBytes * kPageBytes, kPageBytes, size_t{1} << 20);
  }();
  return bytes;
}

}  // namespace

bool refillSpareMemory() {
  if (heldCount.load(std::memory_order_relaxed) == kPieceCount) return true;
  Locked locked(lock);
  for (; heldCount < kPieceCount; heldCount++) {
    // Neighbours that differ are not merged, so each piece also keeps a place under vm.max_map_count.
    const int protection = PROT_WRITE | (heldCount % 2 == 0 ? PROT_READ : 0);
    pieces[heldCount] = mmap(nullptr, pieceBytes(), protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pieces[heldCount] == MAP_FAILED) break;
  }
  // What the program frees may stay with malloc, so that the pieces which the VM has used never come back.
  return heldCount >= kPieceCount / 4;
}

bool releaseSpareMemory(Need need) {
  Locked locked(lock);
  while (heldCount > (need == Need::kVital ? 0 : kPieceCount / 2)) {
    if (munmap(pieces[--heldCount], pieceBytes()) == 0) return true;
  }
  return false;
}

// reallocarray is not one of the functions that libjvm wraps.
void* resizeForProgram(void* block, size_t bytes) {
  return refillSpareMemory() ? reallocarray(block, 1, bytes) : nullptr;
}

}  // namespace tosca
