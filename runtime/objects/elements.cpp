// A vector access is split only at a multiple of its processor's access width, or of a cache line, and so never within
// an aligned element that it covers.
#include "runtime/objects/elements.h"

#include <cstdint>
#include <cstring>

namespace tosca {
namespace {

template <size_t kBytes>
struct Piece {
  // Being volatile, it is read or written by one instruction, and no loop of it is turned back into memmove.
  using Value [[gnu::vector_size(kBytes), gnu::aligned(1), gnu::may_alias]] = uint16_t;
  [[gnu::always_inline]] static volatile Value& at(const char* address) {
    return *reinterpret_cast<volatile Value*>(const_cast<char*>(address));
  }
};

// For at least kBytes. Both ends are read first and written last, so the loops move only whole, aligned pieces.
template <size_t kBytes>
[[gnu::always_inline]] inline void movePieces(char* to, const char* from, size_t bytes) {
  using P = Piece<kBytes>;
  const typename P::Value first = P::at(from);
  const typename P::Value last = P::at(from + bytes - kBytes);
  const auto address = reinterpret_cast<uintptr_t>(to);
  if (bytes <= 2 * kBytes) {
    // The ends are all of it.
  } else if (address - reinterpret_cast<uintptr_t>(from) >= bytes) {
#pragma GCC unroll 4
    for (size_t at = kBytes - address % kBytes; at < bytes - kBytes; at += kBytes) P::at(to + at) = P::at(from + at);
  } else {
#pragma GCC unroll 4
    for (size_t end = bytes - (address + bytes) % kBytes; end > kBytes; end -= kBytes) {
      P::at(to + end - kBytes) = P::at(from + end - kBytes);
    }
  }
  P::at(to) = first;
  P::at(to + bytes - kBytes) = last;
}

[[gnu::target("avx2")]] void moveWidePieces(char* to, const char* from, size_t bytes) {
  movePieces<32>(to, from, bytes);
}

}  // namespace

void moveElements(void* to, const void* from, size_t bytes) {
  auto* target = static_cast<char*>(to);
  const auto* source = static_cast<const char*>(from);
  if (((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from) | bytes) & 1) != 0) {
    std::memmove(to, from, bytes);
  } else if (bytes >= 32 && __builtin_cpu_supports("avx2")) {
    moveWidePieces(target, source, bytes);
  } else if (bytes >= 16) {
    movePieces<16>(target, source, bytes);
  } else if (bytes >= 8) {
    movePieces<8>(target, source, bytes);
  } else if (bytes >= 4) {
    movePieces<4>(target, source, bytes);
  } else if (bytes == 2) {
    movePieces<2>(target, source, bytes);
  }
}

}  // namespace tosca
