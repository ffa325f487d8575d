// Numbers as a class file stores them: high byte first, at any alignment.
#pragma once

#include <cstdint>
#include <cstring>

namespace tosca::classfile {

inline uint16_t readU2(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }

inline uint32_t readU4(const uint8_t* at) {
  uint32_t value;
  std::memcpy(&value, at, sizeof value);
  return __builtin_bswap32(value);
}

inline uint64_t readU8(const uint8_t* at) { return uint64_t{readU4(at)} << 32 | readU4(at + 4); }

// A struct of these is laid over a table in the class's bytes, which then needs no decoding.
class U2 {
 public:
  constexpr U2() = default;
  constexpr U2(uint32_t value) : bytes_{static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)} {}
  operator uint16_t() const { return readU2(bytes_); }

 private:
  uint8_t bytes_[2] = {};
};

}  // namespace tosca::classfile
