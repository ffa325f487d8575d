// A hash of a name that reads eight bytes at a time. There is no symbol table, so every lookup by name starts here.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace tosca {

inline uint32_t hashName(std::string_view text, uint32_t seed = 0) {
  uint64_t hash = uint64_t{seed} << 32 | text.size();
  auto mix = [&](uint64_t word) {
    hash = (hash ^ word) * 0x9E37'79B9'7F4A'7C15;
    hash ^= hash >> 32;
  };
  uint64_t word = 0;
  if (text.size() < sizeof word) {
    for (char character : text) word = word << 8 | static_cast<uint8_t>(character);
  } else {
    const char* last = text.data() + text.size() - sizeof word;
    for (const char* at = text.data(); at < last; at += sizeof word) {
      std::memcpy(&word, at, sizeof word);
      mix(word);
    }
    std::memcpy(&word, last, sizeof word);  // may overlap the word before
  }
  mix(word);
  mix(0);
  return static_cast<uint32_t>(hash);
}

}  // namespace tosca
