#include "runtime/base/address_map.h"

#include <sys/mman.h>

#include <bitset>
#include <cassert>
#include <cerrno>
#include <cstring>

#include "runtime/base/mutex.h"
#include "runtime/base/spare_memory.h"

namespace tosca {
namespace {

constexpr size_t kFirstSegment = kLowAddresses.begin / kSegmentBytes;
constexpr size_t kEndSegment = kLowAddresses.end / kSegmentBytes;
constexpr int kWritable = PROT_READ | PROT_WRITE;

// Returns 0, or the kernel's error: EEXIST if something is in the way.
int tryMap(size_t first, size_t count, int protection) {
  void* wanted = reinterpret_cast<void*>(first * kSegmentBytes);
  void* place = mmap(wanted, count * kSegmentBytes, protection,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  if (place == wanted) return 0;
  if (place == MAP_FAILED) return errno;
  return munmap(place, count * kSegmentBytes) == 0 ? EEXIST : errno;  // before Linux 4.17 the address is only a hint
}

class Segments {
 public:
  uintptr_t map(size_t usual, size_t count, int protection, Need need) {
    Locked locked(lock_);
    if (need == Need::kOrdinary && !canSpare(count)) return 0;
    while (const size_t first = findFree(usual, count)) {
      if (take(first, count, protection)) return first * kSegmentBytes;
      if (error_ == EEXIST) {
        survey();
        isTaken_[first] = isTaken_[first] || findFree(usual, count) == first;  // the obstacle has just gone
      } else if (error_ != ENOMEM || !releaseSpareMemory(need)) {
        return 0;
      }
    }
    error_ = EEXIST;
    return 0;
  }

  bool mapAt(size_t first, size_t count) {
    Locked locked(lock_);
    return take(first, count, kWritable);
  }

  bool unmap(size_t first, size_t count) {
    Locked locked(lock_);
    assert(isOurs_[first] && isOurs_[first + count - 1] && "the host's mappings lie among ours");
    if (munmap(reinterpret_cast<void*>(first * kSegmentBytes), count * kSegmentBytes) != 0) return false;
    for (size_t i = 0; i < count; i++) isTaken_[first + i] = isOurs_[first + i] = false;
    return true;
  }

  int error() {
    Locked locked(lock_);
    return error_;
  }

 private:
  bool take(size_t first, size_t count, int protection) {
    if (const int error = tryMap(first, count, protection)) {
      error_ = error;
      return false;
    }
    for (size_t i = 0; i < count; i++) isTaken_[first + i] = isOurs_[first + i] = true;
    return true;
  }

  // Vital needs grow with what is loaded, so an eighth of that is kept free for them.
  bool canSpare(size_t count) {
    constexpr size_t kSegmentsWorthSurvey = 64;
    error_ = ENOMEM;
    if (!refillSpareMemory()) return false;
    if (isOurs_.count() + count >= kSegmentsWorthSurvey && !wasSurveyed_) survey();
    error_ = EEXIST;
    return kEndSegment - kFirstSegment - isTaken_.count() >= count + (isOurs_.count() + count) / 8;
  }

  // The first of `count` segments in a row that are not known to be taken, or 0.
  size_t findFree(size_t usual, size_t count) const {
    for (const size_t from : {usual, kFirstSegment}) {
      size_t length = 0;
      for (size_t segment = from; segment < kEndSegment; segment++) {
        length = isTaken_[segment] ? 0 : length + 1;
        if (length == count) return segment + 1 - count;
      }
    }
    return 0;
  }

  // Finds out where the rest of the process has its mappings. A segment that it has once had stays taken.
  void survey() {
    wasSurveyed_ = true;
    for (size_t first = kFirstSegment, end = 0; first < kEndSegment; first = end + 1) {
      for (end = first; end < kEndSegment && !isTaken_[end];) end++;
      if (end > first) survey(first, end - first);
    }
  }

  void survey(size_t first, size_t count) {
    const int error = tryMap(first, count, PROT_NONE);
    if (error == 0 && munmap(reinterpret_cast<void*>(first * kSegmentBytes), count * kSegmentBytes) == 0) return;
    if (error != 0 && error != EEXIST) return;  // Linux looks for an obstacle before it looks at any limit
    if (count == 1) {
      isTaken_[first] = true;
    } else {
      survey(first, count / 2);
      survey(first + count / 2, count - count / 2);
    }
  }

  Mutex lock_;
  std::bitset<kEndSegment> isOurs_;
  std::bitset<kEndSegment> isTaken_;  // by us, or as far as we know by others
  bool wasSurveyed_ = false;
  int error_ = 0;
};

constinit Segments segments;

}  // namespace

uintptr_t mapSegments(uintptr_t usualAddress, size_t bytes, bool isExecutable, Need need) {
  assert(usualAddress % kSegmentBytes == 0 && bytes % kSegmentBytes == 0);
  return segments.map(usualAddress / kSegmentBytes, bytes / kSegmentBytes, kWritable | (isExecutable ? PROT_EXEC : 0),
                      need);
}

bool mapSegmentsAt(AddressRange range) {
  return segments.mapAt(range.begin / kSegmentBytes, range.size() / kSegmentBytes);
}

bool unmapSegments(AddressRange range) {
  return segments.unmap(range.begin / kSegmentBytes, range.size() / kSegmentBytes);
}

std::string describeMappingFailure() {
  const int error = segments.error();
  if (error == EEXIST) return "it must lie below the address 2 GB, where other mappings leave no room";
  if (error == ENOMEM) return "the process may not have more memory: see ulimit -v, ulimit -d and vm.overcommit_memory";
  return strerrordesc_np(error);
}

}  // namespace tosca
