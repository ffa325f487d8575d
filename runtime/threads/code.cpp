#include "runtime/threads/code.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "runtime/base/flags.h"
#include "runtime/base/mutex.h"

namespace tosca {
namespace {

// The freed blocks of a region. Neighbours merge, and the smallest block that fits is used first.
class FreeBlocks {
 public:
  // Returns 0 if none is large enough.
  uintptr_t take(size_t bytes) {
    const auto best = bySize_.lower_bound({bytes, 0});
    if (best == bySize_.end()) return 0;
    const auto [size, begin] = *best;
    erase(begin, size);
    if (size > bytes) insert(begin + bytes, size - bytes);
    return begin;
  }

  // Takes out the free blocks on either side of `block`, and returns them and it as one.
  AddressRange absorbNeighbours(AddressRange block) {
    if (const auto after = byAddress_.find(block.end); after != byAddress_.end()) {
      block.end += after->second;
      erase(after->first, after->second);
    }
    if (auto before = byAddress_.lower_bound(block.begin); before != byAddress_.begin()) {
      const auto [begin, size] = *--before;
      if (begin + size == block.begin) {
        block.begin = begin;
        erase(begin, size);
      }
    }
    return block;
  }

  void insert(uintptr_t begin, size_t bytes) {
    byAddress_.emplace(begin, bytes);
    bySize_.emplace(bytes, begin);
  }

 private:
  void erase(uintptr_t begin, size_t bytes) {
    byAddress_.erase(begin);
    bySize_.erase({bytes, begin});
  }

  std::map<uintptr_t, size_t> byAddress_;
  std::set<std::pair<size_t, uintptr_t>> bySize_;
};

struct Region {
  AddressRange range;
  std::atomic<uintptr_t> top = range.begin;
  std::atomic<size_t> usedBytes = 0;
  FreeBlocks* freeBlocks = nullptr;  // from the first freeing on
  Mutex lock{};
};

constinit Region regions[] = {{kThreadedCodeRange}, {kStubRange}, {kCompiledCodeRange}};

Region& regionOf(CodeRegion region) { return regions[static_cast<size_t>(region)]; }

size_t wholeGranules(size_t bytes) { return (std::max<size_t>(bytes, 1) + kCodeGranule - 1) & ~(kCodeGranule - 1); }

void fillIndex(uintptr_t begin, uintptr_t end, Code* code) {
  auto* index = reinterpret_cast<Low<Code>*>(kCodeIndexRange.begin);
  std::fill(index + (begin - kCodeRange.begin) / kCodeGranule,
            index + (end - kCodeRange.begin + kCodeGranule - 1) / kCodeGranule, code);
}

}  // namespace

Engine engine;

bool reserveCodeSpace() {
  static const bool reserved = reserve(kThreadedCodeRange, false) &&
                               reserve({kStubRange.begin, kCompiledCodeRange.end}, true) &&
                               reserve(kCodeIndexRange, false);
  return reserved;
}

char* allocateCode(CodeRegion which, size_t bytes) {
  Region& region = regionOf(which);
  bytes = wholeGranules(bytes);
  size_t capacity = region.range.size();
  if (which == CodeRegion::kCompiled) capacity = std::min<size_t>(capacity, flags::ReservedCodeCacheSize);

  Locked locked(region.lock);
  uintptr_t begin = region.freeBlocks != nullptr ? region.freeBlocks->take(bytes) : 0;
  if (begin == 0) {
    begin = region.top;
    if (begin - region.range.begin + bytes > capacity) return nullptr;
    region.top.store(begin + bytes, std::memory_order_relaxed);
  }
  region.usedBytes += bytes;
  return reinterpret_cast<char*>(begin);
}

void freeCode(CodeRegion which, char* memory, size_t bytes) {
  Region& region = regionOf(which);
  const auto begin = reinterpret_cast<uintptr_t>(memory);
  bytes = wholeGranules(bytes);
  fillIndex(begin, begin + bytes, nullptr);

  Locked locked(region.lock);
  region.usedBytes -= bytes;
  if (region.freeBlocks == nullptr) region.freeBlocks = new FreeBlocks;
  const AddressRange block = region.freeBlocks->absorbNeighbours({begin, begin + bytes});
  if (block.end == region.top) {
    region.top = block.begin;
  } else {
    region.freeBlocks->insert(block.begin, block.size());
  }
}

size_t codeBytesUsed(CodeRegion region) { return regionOf(region).usedBytes; }

void registerCode(Code* code, const char* begin, const char* end) {
  code->begin = lowAddress(begin);
  code->end = lowAddress(end);
  fillIndex(code->begin, code->end, code);
}

// Holds no lock, so that `action` may free code.
void forEachCode(CodeRegion which, FunctionRef<void(Code*)> action) {
  const Region& region = regionOf(which);
  Code* previous = nullptr;
  for (uintptr_t pc = region.range.begin; pc < region.top; pc += kCodeGranule) {
    Code* code = codeAt(pc);
    if (code != nullptr && code != previous) action(previous = code);
  }
}

}  // namespace tosca
