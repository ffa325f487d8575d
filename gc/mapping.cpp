#include "gc/mapping.h"

#include <sys/mman.h>

#include <cassert>
#include <cerrno>
#include <cstring>

namespace tosca::gc {
namespace {

constexpr int kReserving = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

bool advise(const void* from, const void* to, size_t pageBytes, int advice) {
  const uintptr_t first = roundUp(addressOf(from), pageBytes);
  const uintptr_t last = roundDown(addressOf(to), pageBytes);
  return first >= last || madvise(reinterpret_cast<void*>(first), last - first, advice) == 0;
}

}  // namespace

bool Mapping::reserve(void* address, size_t bytes) {
  unmap();
  void* start = mmap(address, bytes, PROT_NONE, kReserving | (address != nullptr ? MAP_FIXED_NOREPLACE : 0), -1, 0);
  if (start == MAP_FAILED) return false;
  start_ = static_cast<char*>(start);
  bytes_ = bytes;
  if (address == nullptr || start == address) return true;
  unmap();  // before Linux 4.17 the address is only a hint
  errno = EEXIST;
  return false;
}

// If the kernel refuses, which it does only at its limit on mappings, the addresses are lost and nothing else.
void Mapping::unmap() {
  if (start_ != nullptr) munmap(start_, bytes_);
  start_ = nullptr;
  bytes_ = 0;
}

bool Mapping::commit(size_t from, size_t to) const {
  assert(from % kPageBytes == 0 && from <= to && to <= bytes_);
  return mprotect(start_ + from, to - from, PROT_READ | PROT_WRITE) == 0;
}

// Pages that had only been protected would still count as committed.
bool Mapping::uncommit(size_t from, size_t to) const {
  assert(from <= to && to <= bytes_ && "MAP_FIXED would replace a neighbour's memory");
  return mmap(start_ + from, to - from, PROT_NONE, kReserving | MAP_FIXED, -1, 0) != MAP_FAILED;
}

bool discardPages(const void* from, const void* to) { return advise(from, to, kPageBytes, MADV_DONTNEED); }

void clearMemory(char* from, char* to) {
  auto* first = reinterpret_cast<char*>(roundUp(addressOf(from), kPageBytes));
  auto* last = reinterpret_cast<char*>(roundDown(addressOf(to), kPageBytes));
  if (first >= last || !discardPages(first, last)) first = last = to;
  std::memset(from, 0, first - from);
  std::memset(last, 0, to - last);
}

void offerPages(const void* from, const void* to) { advise(from, to, kPageBytes, MADV_DONTNEED); }

void populatePages(const void* from, const void* to) {
  advise(from, static_cast<const char*>(to) + kPageBytes - 1, kPageBytes, MADV_POPULATE_WRITE);
}

void preferHugePages(const void* from, const void* to) { advise(from, to, kHugePageBytes, MADV_HUGEPAGE); }

}  // namespace tosca::gc
