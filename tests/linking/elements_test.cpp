#include "runtime/objects/elements.h"

#include <gtest/gtest.h>

#include <array>
#include <cstring>

namespace tosca {
namespace {

TEST(Elements, MoveLikeMemmoveAtEveryOverlapAndAlignment) {
  alignas(64) std::array<uint8_t, 1024> original{};
  for (size_t i = 0; i < original.size(); i++) original[i] = i % 251;
  for (size_t from = 100; from < 134; from++) {
    for (size_t to = 0; to < 600; to += to > 60 && to < 170 ? 1 : 76) {
      for (size_t bytes = 0; bytes <= 420; bytes += bytes < 4 ? 1 : 2) {
        alignas(64) auto expected = original;
        alignas(64) auto actual = original;
        std::memmove(&expected[to], &expected[from], bytes);
        moveElements(&actual[to], &actual[from], bytes);
        ASSERT_EQ(std::memcmp(expected.data(), actual.data(), actual.size()), 0) << from << " " << to << " " << bytes;
      }
    }
  }
}

TEST(Elements, FillExactlyTheirRange) {
  for (size_t first = 0; first < 9; first++) {
    for (size_t count = 8; count < 90; count++) {
      alignas(64) std::array<uint32_t, 100> elements{};
      fillElements(&elements[first], count * sizeof(uint32_t), 0x0102'0304'0102'0304);
      for (size_t i = 0; i < elements.size(); i++) ASSERT_EQ(elements[i], i - first < count ? 0x0102'0304U : 0U);
    }
  }
}

}  // namespace
}  // namespace tosca
