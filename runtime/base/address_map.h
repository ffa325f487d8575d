// What lies where in the low 2 GB. Classes, methods and code live here so that a pointer to one fits an object header,
// an instruction's operand or an x86 immediate. The card table and the heap follow (gc/barrier.h).
#pragma once

#include <cstddef>
#include <cstdint>

namespace tosca {

struct AddressRange {
  uintptr_t begin;
  uintptr_t end;

  constexpr size_t size() const { return end - begin; }
  constexpr bool contains(uintptr_t address) const { return address - begin < size(); }
};

constexpr size_t kPageBytes = 4096;

constexpr AddressRange kMetaspaceRange{0x2000'0000, 0x5000'0000};
// Writing next to running machine code stalls the processor, so threaded code, which is data, keeps apart from it.
constexpr AddressRange kThreadedCodeRange{0x5000'0000, 0x6000'0000};
constexpr AddressRange kStubRange{0x6000'0000, 0x6100'0000};
constexpr AddressRange kCompiledCodeRange{0x6100'0000, 0x7000'0000};
constexpr AddressRange kCodeIndexRange{0x7000'0000, 0x7400'0000};

// Maps the range, zeroed, without using memory until it is touched. False if something else is there.
bool reserve(AddressRange range, bool executable);

inline uint32_t lowAddress(const void* pointer) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)); }

template <typename T>
T* fromLowAddress(uint32_t address) {
  return reinterpret_cast<T*>(uintptr_t{address});
}

// A pointer into the low 2 GB, in the four bytes that generated code reads.
template <typename T>
class Low {
 public:
  constexpr Low() = default;
  Low(T* pointer) : address_(lowAddress(pointer)) {}

  operator T*() const { return fromLowAddress<T>(address_); }
  T* operator->() const { return *this; }

 private:
  uint32_t address_ = 0;
};

}  // namespace tosca
