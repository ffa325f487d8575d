#include "interp/counting/json_text.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>

namespace tosca::interp {

// Modified UTF-8 encodes UTF-16 units, which are just what \u escapes are. Half a surrogate pair is not valid JSON.
std::string quoted(std::string_view name) {
  std::u16string units;
  for (size_t i = 0; i < name.size();) {
    uint32_t unit = static_cast<uint8_t>(name[i++]);
    int following = (unit >= 0xC0 ? 1 : 0) + (unit >= 0xE0 ? 1 : 0);
    if (following != 0) unit &= 0x3FU >> following;
    for (; following > 0 && i < name.size(); following--) unit = unit << 6 | (name[i++] & 0x3F);
    units += static_cast<char16_t>(unit);
  }
  auto isHigh = [&](size_t i) { return i < units.size() && units[i] >> 10 == 0xD800 >> 10; };
  auto isLow = [&](size_t i) { return i < units.size() && units[i] >> 10 == 0xDC00 >> 10; };
  std::string text = "\"";
  for (size_t i = 0; i < units.size(); i++) {
    bool isLone = (isHigh(i) && !isLow(i + 1)) || (isLow(i) && !isHigh(i - 1));
    uint32_t unit = isLone ? 0xFFFD : units[i];
    bool isPlain = unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\';
    text += isPlain ? std::string(1, static_cast<char>(unit)) : fmt::format("\\u{:04x}", unit);
  }
  return text + '"';
}

void appendItem(std::string& json, std::string_view item) {
  if (json.back() != '[' && json.back() != '{') json += ',';
  json += item;
}

void writeReport(const char* path, const char* mode, std::string_view text) {
  std::FILE* file = std::fopen(path, mode);
  bool isWritten = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (file != nullptr && std::fclose(file) != 0) isWritten = false;
  if (!isWritten) std::fprintf(stderr, "Could not write %s: %s\n", path, std::strerror(errno));
}

}  // namespace tosca::interp
