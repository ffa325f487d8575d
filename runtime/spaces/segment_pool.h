// An area of the low 2 GB: Metaspace, or a region of the code space. It hands out blocks of any size, best fit, and
// maps more segments when none fits. Free memory is always zero. Its whole pages go back to the system, and long
// stretches of it to the other areas.
#pragma once

#include <atomic>

#include "runtime/base/address_map.h"
#include "runtime/spaces/free_ranges.h"

namespace tosca {

// Not thread-safe, but for takenBytes().
class SegmentPool {
 public:
  SegmentPool(uintptr_t usualAddress, bool isExecutable) : usualAddress_(usualAddress), isExecutable_(isExecutable) {}

  // Sees to it that a block of `bytes` is free.
  [[nodiscard]] bool makeRoom(size_t bytes, Need need);
  // Returns 0 if there is no room.
  uintptr_t take(size_t bytes, Need need);
  // Returns the segments that have left the pool, if any.
  AddressRange giveBack(AddressRange range, bool wasWritten);

  size_t takenBytes() const { return takenBytes_; }
  // From the usual address to the end of the highest block. Empty if the pool's segments do not lie in one row there.
  AddressRange unbrokenExtent() const;

 private:
  const uintptr_t usualAddress_;
  const bool isExecutable_;
  FreeRanges free_;
  std::atomic<size_t> takenBytes_ = 0;
  size_t mappedBytes_ = 0;
  uintptr_t lastEnd_ = 0;  // of the segments that were mapped last, where the next are likely to begin
  bool isUnbroken_ = true;
};

}  // namespace tosca
