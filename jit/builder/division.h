// Division by a constant as a multiplication by its reciprocal (Granlund and Montgomery, 1994).
#pragma once

#include <bit>
#include <cstdint>

namespace tosca::jit {

// For every signed x of that width, x / divisor is (x * multiplier >> width + shift), plus one if x is negative.
struct Reciprocal {
  uint64_t multiplier;  // below 2^width
  int shift;
};

// The divisor is above 2 and no power of two. The smallest shift is the one whose rounding error stays harmless.
constexpr Reciprocal reciprocalOf(uint64_t divisor, int width) {
  __extension__ using Wide = unsigned __int128;
  for (int shift = 0;; shift++) {
    Wide power = Wide{1} << (width + shift);
    Wide multiplier = power / divisor + 1;
    if (multiplier * divisor - power <= Wide{2} << shift) return {static_cast<uint64_t>(multiplier), shift};
  }
}

}  // namespace tosca::jit
