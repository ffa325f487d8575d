#include "runtime/threads/code.h"

#include <algorithm>
#include <atomic>

#include "gc/mapping.h"
#include "runtime/base/flags.h"
#include "runtime/base/mutex.h"
#include "runtime/objects/free_ranges.h"

namespace tosca {
namespace {

struct Region {
  AddressRange range;
  std::atomic<uintptr_t> top = range.begin;
  std::atomic<size_t> usedBytes = 0;
  FreeRanges* freed = nullptr;  // from the first freeing on
  Mutex lock{};
};

constinit Region regions[] = {{kThreadedCodeRange}, {kStubRange}, {kCompiledCodeRange}};

Region& regionOf(CodeRegion region) { return regions[static_cast<size_t>(region)]; }

size_t wholeGranules(size_t bytes) { return gc::roundUp(std::max<size_t>(bytes, 1), kCodeGranule); }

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
  uintptr_t begin = region.freed != nullptr ? region.freed->take(bytes) : 0;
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
  if (region.freed == nullptr) region.freed = new FreeRanges;
  const AddressRange merged = region.freed->add({begin, begin + bytes});
  if (merged.end == region.top) {
    region.freed->remove(merged);
    region.top = merged.begin;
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
