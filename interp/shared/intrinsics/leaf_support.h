// What the leaf functions share. The JDK's private methods trust their callers, but reflection and racing threads can
// give them anything, so a leaf checks every range and leaves the exception to the real method.
#pragma once

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "gc/object.h"
#include "interp/shared/intrinsics/leaves.h"
#include "runtime/objects/elements.h"

namespace tosca::interp::leaves {

constexpr LeafResult kDeclined{0, 1};
inline LeafResult answer(Value value) { return {value.bits, 0}; }
inline LeafResult answerIf(bool truth) { return {truth ? 1U : 0U, 0}; }

// A collection waits for a leaf to end, so a loop over more elements than this is left to Java, which polls.
constexpr int64_t kLongestRun = int64_t{1} << 24;

// Whether elements [start, start + count) exist. `shift` is 1 for the chars that a UTF-16 string keeps in a byte[].
inline bool holds(const Array* array, int64_t start, int64_t count, int shift = 0) {
  return array != nullptr && (start | count) >= 0 && start + count <= array->length >> shift;
}
// Likewise, and they are few enough for one leaf.
inline bool mayVisit(const Array* array, int64_t start, int64_t count, int shift = 0) {
  return holds(array, start, count, shift) && count <= kLongestRun;
}
// For ciphers, digests and Base64. They get through these many bytes in a few dozen milliseconds, and Java would not.
constexpr int64_t kLongestStream = int64_t{1} << 26;
inline bool mayStream(const Array* bytes, int64_t start, int64_t count) {
  return holds(bytes, start, count) && count <= kLongestStream;
}

using Wide = __uint128_t;
inline Wide swapBytes(Wide value) { return Wide{__builtin_bswap64(value)} << 64 | __builtin_bswap64(value >> 64); }

template <typename T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}
template <typename T>
void store(void* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

constexpr int kVectorBytes = sizeof(__m128i);

// Shows `test` the offset of each 16 bytes of a range, and returns the first offset for which it sets a bit, or
// `bytes`. The last 16 end where the range ends, so no loop over single bytes follows. They may start before the range,
// which is safe in an array: its header lies there.
template <typename Test>
inline int64_t findFirst(int64_t bytes, Test test) {
  static_assert(gc::kElementsOffset >= kVectorBytes);
  int64_t at = 0;
  for (; at + kVectorBytes < bytes; at += kVectorBytes) {
    if (uint32_t found = test(at)) return at + std::countr_zero(found);
  }
  uint32_t found = test(bytes - kVectorBytes) | (1U << kVectorBytes);
  return at + std::countr_zero(found >> (at + kVectorBytes - bytes));
}

// The offset of the first byte in which two parts of arrays differ, or `bytes`.
inline int64_t firstDifference(const char* left, const char* right, int64_t bytes) {
  return findFirst(bytes, [=](int64_t at) {
    return 0xffff ^ _mm_movemask_epi8(_mm_cmpeq_epi8(load<__m128i>(left + at), load<__m128i>(right + at)));
  });
}

inline bool haveSameBytes(const char* left, const char* right, int64_t bytes) {
  constexpr int64_t kWorthCall = 64;
  return bytes > kWorthCall ? std::memcmp(left, right, bytes) == 0 : firstDifference(left, right, bytes) == bytes;
}

// Moves between one and two Ts' worth of bytes, as two pieces that may overlap.
template <typename T>
inline void moveEnds(char* to, const char* from, size_t bytes) {
  T first = load<T>(from);
  T last = load<T>(from + bytes - sizeof(T));
  store(to, first);
  store(to + bytes - sizeof(T), last);
}

constexpr size_t kShortMoveBytes = 2 * kVectorBytes;

// moveElements(), without the call for the short lengths that most copies have.
inline void moveBytes(char* to, const char* from, size_t bytes) {
  if (bytes >= 8) {
    if (bytes <= 16) return moveEnds<uint64_t>(to, from, bytes);
    if (bytes <= kShortMoveBytes) return moveEnds<__m128i>(to, from, bytes);
    moveElements(to, from, bytes);
  } else if (bytes >= 4) {
    moveEnds<uint32_t>(to, from, bytes);
  } else if (bytes >= 2) {
    moveEnds<uint16_t>(to, from, bytes);
  } else if (bytes == 1) {
    *to = *from;
  }
}

}  // namespace tosca::interp::leaves
