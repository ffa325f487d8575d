#include "interp/tracing/text.h"

#include <fmt/core.h>

#include <cstdint>

namespace tosca::interp {

namespace {

// The UTF-16 surrogate that modified UTF-8 has encoded at `at`, or 0.
uint32_t surrogateAt(std::string_view text, size_t at) {
  auto byte = [&](size_t index) -> uint32_t { return static_cast<uint8_t>(text[at + index]); };
  if (at + 3 > text.size() || byte(0) != 0xED || byte(1) < 0xA0) return 0;
  return 0xD000 | (byte(1) & 0x3F) << 6 | (byte(2) & 0x3F);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (size_t at = 0; at < text.size(); at++) {
    auto byte = static_cast<uint8_t>(text[at]);
    if (uint32_t high = surrogateAt(text, at); high != 0) {
      uint32_t low = surrogateAt(text, at + 3);
      bool isPair = high < 0xDC00 && low >= 0xDC00;
      uint32_t point = 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
      auto sixBits = [&](int shift) { return static_cast<char>(0x80 | (point >> shift & 0x3F)); };
      result +=
          isPair ? std::string{static_cast<char>(0xF0 | point >> 18), sixBits(12), sixBits(6), sixBits(0)} : "\uFFFD";
      at += isPair ? 5 : 2;
    } else if (byte == 0xC0) {  // starts the two bytes of a zero
      result += "\\u0000";
      at++;
    } else if (byte < ' ' || byte == 0x7F) {
      result += fmt::format("\\u{:04x}", byte);
    } else {
      result += text[at];
    }
  }
  return result;
}

}  // namespace tosca::interp
