#include "runtime/objects/free_ranges.h"

namespace tosca {

uintptr_t FreeRanges::take(size_t bytes) {
  const auto best = bySize_.lower_bound({bytes, 0});
  if (best == bySize_.end()) return 0;
  const auto [size, begin] = *best;
  remove({begin, begin + size});
  if (size > bytes) insert({begin + bytes, begin + size});
  return begin;
}

AddressRange FreeRanges::add(AddressRange range) {
  if (const auto after = endByBegin_.find(range.end); after != endByBegin_.end()) {
    range.end = after->second;
    remove({after->first, after->second});
  }
  if (auto before = endByBegin_.lower_bound(range.begin);
      before != endByBegin_.begin() && (--before)->second == range.begin) {
    range.begin = before->first;
    remove({before->first, before->second});
  }
  insert(range);
  return range;
}

void FreeRanges::remove(AddressRange range) {
  endByBegin_.erase(range.begin);
  bySize_.erase({range.size(), range.begin});
}

void FreeRanges::insert(AddressRange range) {
  endByBegin_.emplace(range.begin, range.end);
  bySize_.emplace(range.size(), range.begin);
}

}  // namespace tosca
