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
constexpr size_t kFewestPieces = kPieceCount / 4;  // with fewer, the program gets nothing more

Mutex lock;
void* pieces[kPieceCount];
std::atomic<size_t> heldCount = 0;

// A megabyte, unless the pieces would then take over a sixteenth of what the process may have. Under a high limit they
// take a thirty-second, since what a collection needs grows with what the program holds.
size_t pieceBytes() {
  static const size_t bytes = [] {
    rlim_t limit = RLIM_INFINITY;
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
      if (rlimit given{}; getrlimit(resource, &given) == 0) limit = std::min(limit, given.rlim_cur);
    }
    constexpr size_t kUsual = size_t{1} << 20;
    if (limit == RLIM_INFINITY) return kUsual;
    const size_t share = limit / kPieceCount;
    const size_t wanted = std::clamp(kUsual, share / 32, share / 16);
    return std::clamp<size_t>(wanted / kPageBytes * kPageBytes, kPageBytes, 16 * kUsual);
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
  return heldCount >= kFewestPieces;
}

bool releaseSpareMemory(Need need) {
  Locked locked(lock);
  while (heldCount > (need == Need::kVital ? 0 : kPieceCount / 2)) {
    if (munmap(pieces[--heldCount], pieceBytes()) == 0) return true;
  }
  return false;
}

// Memory that malloc has free counts too, since the pieces that went into it never come back.
bool hasMemoryForRecords() {
  if (heldCount.load(std::memory_order_relaxed) > kFewestPieces) return true;
  void* trial = resizeForProgram(nullptr, pieceBytes());
  const bool isGranted = trial != nullptr;
  std::free(trial);
  return isGranted || heldCount > kFewestPieces;
}

// reallocarray is not one of the functions that libjvm wraps.
void* resizeForProgram(void* block, size_t bytes) {
  return refillSpareMemory() ? reallocarray(block, 1, bytes) : nullptr;
}

}  // namespace tosca
