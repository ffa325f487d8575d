#include "runtime/objects/elements.h"

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <numeric>

namespace tosca {
namespace {

TEST(Elements, MoveLikeMemmoveAtEveryOverlapAndAlignment) {
  alignas(64) std::array<uint8_t, 512> original{};
  std::iota(original.begin(), original.end(), 0);
  for (size_t from = 100; from < 134; from++) {
    for (size_t to = 0; to < 300; to += to > 60 && to < 170 ? 1 : 38) {
      for (size_t bytes = 0; bytes <= 200; bytes += bytes < 4 ? 1 : 2) {
        alignas(64) auto expected = original;
        alignas(64) auto actual = original;
        std::memmove(&expected[to], &expected[from], bytes);
        moveElements(&actual[to], &actual[from], bytes);
        ASSERT_EQ(std::memcmp(expected.data(), actual.data(), actual.size()), 0) << from << " " << to << " " << bytes;
      }
    }
  }
}

}  // namespace
}  // namespace tosca
