// The write barrier. A young collection must find every old object that points at a young one without reading the old
// generation, so each reference store marks a byte, the "card", for the 512 bytes of heap around the slot it wrote.
// The table lies below 2 GB, which makes the barrier a shift and a store.
#pragma once

#include <cstring>

#include "gc/object.h"

namespace tosca::gc {

constexpr uintptr_t kHeapLowest = uintptr_t{2} << 30;
constexpr uintptr_t heapHighest(int shift) { return uintptr_t{1} << (32 + shift); }
constexpr size_t largestHeapBytes(int shift) { return heapHighest(shift) - kHeapLowest; }

constexpr int kCardShift = 9;
constexpr uint8_t kDirtyCard = 1;
// Where the card of address zero would be. It is set when the heap is created, and fits an x86 displacement.
inline intptr_t cardOrigin = 0;

inline uint8_t* cardFor(const void* slot) {
  return reinterpret_cast<uint8_t*>(cardOrigin + (reinterpret_cast<uintptr_t>(slot) >> kCardShift));
}

inline void markCards(const Reference* first, size_t count) {
  if (count != 0) std::memset(cardFor(first), kDirtyCard, cardFor(first + count - 1) - cardFor(first) + 1);
}

inline Object* loadReference(Object* holder, size_t offset) { return decode(holder->at<Reference>(offset)); }

inline void storeReference(Object* holder, size_t offset, const Object* value) {
  holder->at<Reference>(offset) = encode(value);
  *cardFor(&holder->at<Reference>(offset)) = kDirtyCard;
}

}  // namespace tosca::gc
