// Address space from the kernel. Reserving it counts only towards `ulimit -v`. Committing a part makes that usable, and
// counts towards `ulimit -d` and a strict overcommit limit. It reads as zero, and takes memory once it is written.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tosca::gc {

constexpr size_t kKilobyte = size_t{1} << 10;
constexpr size_t kMegabyte = size_t{1} << 20;
constexpr size_t kPageBytes = 4 * kKilobyte;
constexpr size_t kHugePageBytes = 2 * kMegabyte;

// `unit` is a power of two.
constexpr size_t roundDown(size_t bytes, size_t unit) { return bytes & ~(unit - 1); }
constexpr size_t roundUp(size_t bytes, size_t unit) { return roundDown(bytes + unit - 1, unit); }

inline uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

class Mapping {
 public:
  Mapping() = default;
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { unmap(); }

  // Reserves exactly at `address`, or anywhere if that is null. Sets errno on failure, to EEXIST if the place is taken.
  bool reserve(void* address, size_t bytes);
  void unmap();

  // These take whole pages, as offsets. The second drops their contents, or fails and leaves them committed.
  [[nodiscard]] bool commit(size_t from, size_t to) const;
  [[nodiscard]] bool uncommit(size_t from, size_t to) const;

  char* start() const { return start_; }
  char* end() const { return start_ + bytes_; }

 private:
  char* start_ = nullptr;
  size_t bytes_ = 0;
};

// Gives the kernel back the whole pages between the two addresses, which then read as zero again. It refuses pages that
// have been locked, as by mlockall(2).
[[nodiscard]] bool discardPages(const void* from, const void* to);
// Zeroes committed memory, by discarding as much of it as can be.
void clearMemory(char* from, char* to);

// The rest is advice: if the kernel does not take it, only time or memory is lost.

// For pages whose contents no longer matter.
void offerPages(const void* from, const void* to);

// Makes resident the pages between the two addresses, and the one that `to` is in. One request takes the kernel a third
// less time than a fault for each page. Their contents stay as they are.
void populatePages(const void* from, const void* to);

// Asks for huge pages wherever a whole one fits between the two addresses. They spare the processor most address
// translations, but the first touch makes two megabytes resident, and under a hypervisor it can take milliseconds.
void preferHugePages(const void* from, const void* to);

}  // namespace tosca::gc
