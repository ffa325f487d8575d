// The inner loops of Base64 (RFC 4648), in which a *group* of three bytes is written as four characters of six bits
// each. They touch no byte outside the groups that they do, but may read the four before them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tosca::interp::base64 {

struct Alphabet {
  static constexpr int8_t kNone = -1;

  constexpr explicit Alphabet(std::string_view text) {
    values.fill(kNone);
    for (int value = 0; value < 64; value++) {
      const char character = text[value];
      characters[value] = character;
      values[character] = static_cast<int8_t>(value);
      rowsOfColumn[character % 16] |= 1 << (character / 16);
      toValue[value == 63 ? 0 : character / 16] = static_cast<int8_t>(value - character);
      toCharacter[value < 26 ? 0 : value < 52 ? 1 : value - 50] = static_cast<int8_t>(character - value);
    }
  }

  std::array<char, 64> characters{};
  std::array<int8_t, 256> values{};

  // AVX2 looks up only in tables of 16 bytes. So these see ASCII as eight rows of 16 columns.
  std::array<uint8_t, 16> rowsOfColumn{};  // a bit for each row in which the column has one of the characters
  std::array<int8_t, 16> toValue{};        // what to add, by row; the last character is an exception, and has row 0
  std::array<int8_t, 16> toCharacter{};    // what to add: for capitals, for small letters, and for each other value
};

void encodeGroups(const uint8_t* bytes, int64_t groups, uint8_t* text, const Alphabet& alphabet);

// Stops at the first group with a character that is not in the alphabet. Returns how many it has done.
int64_t decodeGroups(const uint8_t* text, int64_t groups, uint8_t* bytes, const Alphabet& alphabet);

// Of those that are in the alphabet.
int64_t countCharacters(const uint8_t* text, int64_t length, const Alphabet& alphabet);

}  // namespace tosca::interp::base64
