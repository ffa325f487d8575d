#include "runtime/spaces/segment_pool.h"

#include <cassert>

#include "gc/mapping.h"

namespace tosca {
namespace {

// A shorter stretch stays, so that a pool whose use goes up and down does not map and unmap each time.
constexpr size_t kBytesWorthUnmapping = 4 * kSegmentBytes;
constexpr size_t kBytesWorthHugePages = 2 * kSegmentBytes;

// Zeroes `range`, taking in the rest of its first and last pages where that is free, so that they can be dropped too.
void clear(AddressRange range, AddressRange freeAround) {
  const uintptr_t below = gc::roundDown(range.begin, kPageBytes);
  const uintptr_t above = gc::roundUp(range.end, kPageBytes);
  gc::clearMemory(reinterpret_cast<char*>(below >= freeAround.begin ? below : range.begin),
                  reinterpret_cast<char*>(above <= freeAround.end ? above : range.end));
}

}  // namespace

bool SegmentPool::makeRoom(size_t bytes, Need need) {
  if (free_.largestBytes() >= bytes) return true;
  bytes = gc::roundUp(bytes, kSegmentBytes);
  // A program that has outgrown its first segments gets huge pages, which save it faults and misses of the TLB. One
  // must be mapped whole before it is touched.
  const bool isLarge = mappedBytes_ >= kBytesWorthHugePages;
  uintptr_t begin = 0;
  if (isLarge) {
    const size_t whole = gc::roundUp(lastEnd_ + bytes, gc::kHugePageBytes) - lastEnd_;
    begin = mapSegments(usualAddress_, whole, isExecutable_, Need::kOrdinary);
    if (begin != 0) bytes = whole;
  }
  if (begin == 0) begin = mapSegments(usualAddress_, bytes, isExecutable_, need);
  if (begin == 0) return false;
  lastEnd_ = begin + bytes;
  if (isLarge) gc::preferHugePages(reinterpret_cast<void*>(begin), reinterpret_cast<void*>(lastEnd_));
  isUnbroken_ = isUnbroken_ && begin == usualAddress_ + mappedBytes_;
  mappedBytes_ += bytes;
  free_.add({begin, begin + bytes});
  return true;
}

uintptr_t SegmentPool::take(size_t bytes, Need need) {
  if (!makeRoom(bytes, need)) return 0;
  takenBytes_ += bytes;
  return free_.take(bytes);
}

AddressRange SegmentPool::giveBack(AddressRange range, bool wasWritten) {
  assert(range.size() <= takenBytes_);
  takenBytes_ -= range.size();
  const AddressRange merged = free_.add(range);
  if (wasWritten) clear(range, merged);

  const AddressRange surplus{gc::roundUp(merged.begin, kSegmentBytes), gc::roundDown(merged.end, kSegmentBytes)};
  if (surplus.end < surplus.begin + kBytesWorthUnmapping || !unmapSegments(surplus)) return {};
  isUnbroken_ = isUnbroken_ && surplus.end == usualAddress_ + mappedBytes_;
  mappedBytes_ -= surplus.size();
  free_.remove(merged);
  if (merged.begin != surplus.begin) free_.add({merged.begin, surplus.begin});
  if (surplus.end != merged.end) free_.add({surplus.end, merged.end});
  return surplus;
}

AddressRange SegmentPool::unbrokenExtent() const {
  return {usualAddress_, isUnbroken_ ? free_.beginOfLast(usualAddress_ + mappedBytes_) : usualAddress_};
}

}  // namespace tosca
