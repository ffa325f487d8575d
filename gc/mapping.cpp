#include "gc/mapping.h"

#include <sys/mman.h>

namespace tosca::gc {

bool Mapping::map(void* address, size_t bytes) {
  unmap();
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address != nullptr ? MAP_FIXED_NOREPLACE : 0);
  void* start = mmap(address, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start == MAP_FAILED) return false;
  start_ = static_cast<char*>(start);
  bytes_ = bytes;
  return true;
}

void Mapping::unmap() {
  if (start_ != nullptr) munmap(start_, bytes_);
  start_ = nullptr;
  bytes_ = 0;
}

void Mapping::preferHugePages() const { madvise(start_, bytes_, MADV_HUGEPAGE); }

void discardPages(const void* from, const void* to) {
  const uintptr_t first = roundUp(addressOf(from), kPageBytes);
  const uintptr_t last = roundDown(addressOf(to), kPageBytes);
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED);
}

}  // namespace tosca::gc
