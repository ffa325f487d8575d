// Reading bytes that nobody has checked yet. Inside this folder a class is refused by throwing its Error, which the
// public functions catch and return.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/classfile/class_file.h"

namespace tosca::classfile {

[[noreturn, gnu::cold]] void throwError(Error::Kind kind, fmt::string_view format, fmt::format_args arguments);

template <typename... Arguments>
[[noreturn, gnu::cold]] void refuse(Error::Kind kind, fmt::string_view format, Arguments... arguments) {
  throwError(kind, format, fmt::make_format_args(arguments...));
}

template <typename Row>
std::span<const Row> tableAt(const uint8_t* rows, size_t count) {
  static_assert(alignof(Row) == 1);
  return {reinterpret_cast<const Row*>(rows), count};
}

// A 16-bit count and that many rows.
template <typename Row>
std::span<const Row> countedTableAt(const uint8_t* count) {
  return tableAt<Row>(count + 2, readU2(count));
}

class Reader {
 public:
  // Reading past the end is a ClassFormatError with the message `truncated`.
  explicit Reader(Bytes bytes, const char* truncated = "Truncated class file")
      : at_(bytes.data()), end_(bytes.data() + bytes.size()), truncated_(truncated) {}

  const uint8_t* position() const { return at_; }
  size_t remaining() const { return static_cast<size_t>(end_ - at_); }

  const uint8_t* take(size_t count) {
    if (count > remaining()) refuse(Error::Kind::kClassFormatError, "{}", truncated_);
    at_ += count;
    return at_ - count;
  }
  uint8_t u1() { return *take(1); }
  uint16_t u2() { return readU2(take(2)); }
  uint32_t u4() { return readU4(take(4)); }

  template <typename Row>
  std::span<const Row> countedTable() {
    size_t count = u2();
    return tableAt<Row>(take(count * sizeof(Row)), count);
  }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
  const char* truncated_;
};

// Calls visit(nameIndex, body) for each attribute of a well-formed list, and returns where the list ends.
template <typename Visitor>
const uint8_t* forEachAttribute(const uint8_t* list, Visitor visit) {
  const uint8_t* at = list + 2;
  for (uint32_t count = readU2(list); count > 0; count--) {
    Bytes body(at + 6, readU4(at + 2));
    visit(readU2(at), body);
    at = body.data() + body.size();
  }
  return at;
}

// An attribute in a class older than the version that introduced it means nothing, and is neither checked nor found.
bool versionKnowsAttribute(uint16_t majorVersion, std::string_view name);

}  // namespace tosca::classfile
