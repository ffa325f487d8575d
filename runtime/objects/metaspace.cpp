#include "runtime/objects/metaspace.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>

#include "gc/mapping.h"
#include "runtime/base/address_map.h"
#include "runtime/base/fatal.h"
#include "runtime/base/mutex.h"
#include "runtime/objects/free_ranges.h"

namespace tosca {
namespace {

constexpr size_t kLargestGrowthBytes = size_t{64} << 10;
constexpr size_t kSmallestTrimBytes = 128;

constexpr uintptr_t pageBelow(uintptr_t address) { return gc::roundDown(address, kPageBytes); }
constexpr uintptr_t pageAbove(uintptr_t address) { return gc::roundUp(address, kPageBytes); }

class FreeSpace {
 public:
  FreeSpace() : isReserved(reserve(kMetaspaceRange, false)) {
    if (isReserved) ranges_.add(kMetaspaceRange);
  }

  uintptr_t take(size_t bytes) {
    Locked locked(lock_);
    const uintptr_t begin = ranges_.take(bytes);
    if (begin == 0) fatal("Metaspace has no address space left");
    takenBytes += bytes;
    return begin;
  }

  void giveBack(AddressRange range, bool wasWritten) {
    Locked locked(lock_);
    takenBytes -= range.size();
    const AddressRange merged = ranges_.add(range);
    if (wasWritten) clear(range, merged);
  }

  uintptr_t highestTaken() {
    Locked locked(lock_);
    return ranges_.highest().begin;
  }

  const bool isReserved;
  std::atomic<size_t> takenBytes = 0;

 private:
  // Drops those pages of `range` that are now wholly free, and zeroes the rest of it.
  static void clear(AddressRange range, AddressRange freeAround) {
    uintptr_t first = std::max(pageBelow(range.begin), pageAbove(freeAround.begin));
    uintptr_t last = std::min(pageAbove(range.end), pageBelow(freeAround.end));
    auto zero = [](uintptr_t begin, uintptr_t end) {
      if (begin < end) std::memset(reinterpret_cast<void*>(begin), 0, end - begin);
    };
    if (first < last && madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED) == 0) {
      zero(range.begin, first);
      zero(last, range.end);
    } else {
      zero(range.begin, range.end);
    }
  }

  Mutex lock_;
  FreeRanges ranges_;
};

FreeSpace& freeSpace() {
  static auto* space = new FreeSpace;
  return *space;
}

}  // namespace

bool reserveMetaspace() { return freeSpace().isReserved; }
size_t metaspaceCommittedBytes() { return freeSpace().takenBytes; }

AddressRange metaspaceInUse() { return {kMetaspaceRange.begin, pageAbove(freeSpace().highestTaken())}; }

void mapIntoMetaspace(int file, size_t offset, size_t bytes) {
  void* place = reinterpret_cast<void*>(freeSpace().take(bytes));
  freeSpace().takenBytes -= bytes;
  if (lowAddress(place) != kMetaspaceRange.begin) fatal("Metaspace was used before the snapshot was mapped");
  if (mmap(place, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, static_cast<off_t>(offset)) != place) {
    fatal("the snapshot cannot be mapped; -Xshare:off does without it");
  }
}

struct MetaspaceArena::Chunk {
  Low<Chunk> next;
  uint32_t bytes;  // with this header
};

MetaspaceArena::~MetaspaceArena() {
  trim();
  while (chunks_ != nullptr) {
    Chunk* chunk = std::exchange(chunks_, chunks_->next);
    freeSpace().giveBack({lowAddress(chunk), lowAddress(chunk) + chunk->bytes}, true);
  }
}

void MetaspaceArena::trim() {
  if (static_cast<size_t>(end_ - top_) < kSmallestTrimBytes) return;
  freeSpace().giveBack({lowAddress(top_), lowAddress(end_)}, false);
  current_->bytes -= end_ - top_;
  end_ = top_;
}

size_t MetaspaceArena::adopt(MetaspaceArena& other) {
  other.trim();
  other.top_ = other.end_ = nullptr;
  size_t bytes = 0;
  while (other.chunks_ != nullptr) {
    Chunk* chunk = std::exchange(other.chunks_, other.chunks_->next);
    chunk->next = std::exchange(chunks_, chunk);
    bytes += chunk->bytes;
  }
  return bytes;
}

void MetaspaceArena::grow(size_t bytes) {
  trim();
  size_t chunkBytes = gc::roundUp(std::max(bytes + sizeof(Chunk), nextChunkBytes_), sizeof(uint64_t));
  nextChunkBytes_ = std::min(2 * nextChunkBytes_, kLargestGrowthBytes);
  void* memory = reinterpret_cast<void*>(freeSpace().take(chunkBytes));
  chunks_ = current_ = new (memory) Chunk{chunks_, static_cast<uint32_t>(chunkBytes)};
  top_ = reinterpret_cast<char*>(current_ + 1);
  end_ = reinterpret_cast<char*>(current_) + chunkBytes;
}

}  // namespace tosca
