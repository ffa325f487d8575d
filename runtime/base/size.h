// Numbers as users write them. The launcher reads them too, so this needs no library.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tosca {

// A decimal or 0x number with an optional k, m, g or t in either case; nothing if it is malformed or overflows.
inline std::optional<uint64_t> parseSize(std::string_view text) {
  bool isHex = text.starts_with("0x") || text.starts_with("0X");
  const char* end = text.data() + text.size();
  uint64_t number = 0;
  auto [suffix, error] = std::from_chars(text.data() + (isHex ? 2 : 0), end, number, isHex ? 16 : 10);
  if (error != std::errc() || end - suffix > 1) return std::nullopt;
  if (suffix == end) return number;
  size_t unit = std::string_view("kKmMgGtT").find(*suffix);
  if (unit == text.npos) return std::nullopt;
  size_t shift = 10 * (unit / 2 + 1);
  if (number > UINT64_MAX >> shift) return std::nullopt;
  return number << shift;
}

// With a point, whatever the host's locale.
inline std::optional<double> parseReal(std::string_view text) {
  double number = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace tosca
