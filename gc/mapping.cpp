#include "gc/mapping.h"

#include <sys/mman.h>

namespace tosca::gc {
namespace {

void advise(const void* from, const void* to, size_t pageBytes, int advice) {
  const uintptr_t first = roundUp(addressOf(from), pageBytes);
  const uintptr_t last = roundDown(addressOf(to), pageBytes);
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, advice);
}

}  // namespace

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

void discardPages(const void* from, const void* to) { advise(from, to, kPageBytes, MADV_DONTNEED); }

void populatePages(const void* from, const void* to) {
  advise(from, static_cast<const char*>(to) + kPageBytes - 1, kPageBytes, MADV_POPULATE_WRITE);
}

void preferHugePages(const void* from, const void* to) { advise(from, to, kHugePageBytes, MADV_HUGEPAGE); }

}  // namespace tosca::gc
