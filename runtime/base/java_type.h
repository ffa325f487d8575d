// The types of Java values, and one value of any of them.
#pragma once

#include <bit>
#include <cstdint>

namespace tosca {

namespace gc {
struct Object;
struct Array;
}  // namespace gc
using gc::Array;
using gc::Object;

// The primitive types have the numbers that `newarray` uses.
enum class Type : uint8_t { kBoolean = 4, kChar, kFloat, kDouble, kByte, kShort, kInt, kLong, kReference, kVoid };

// The type that a field descriptor starting with this character has.
constexpr Type typeFromDescriptor(char first) {
  switch (first) {
    case 'Z': return Type::kBoolean;
    case 'C': return Type::kChar;
    case 'F': return Type::kFloat;
    case 'D': return Type::kDouble;
    case 'B': return Type::kByte;
    case 'S': return Type::kShort;
    case 'I': return Type::kInt;
    case 'J': return Type::kLong;
    case 'V': return Type::kVoid;
    default: return Type::kReference;
  }
}

constexpr char descriptorOf(Type type) {
  return "ZCFDBSIJLV"[static_cast<int>(type) - static_cast<int>(Type::kBoolean)];
}

// Whether the class file counts two local variables or stack words for it.
constexpr bool isWide(Type type) { return type == Type::kLong || type == Type::kDouble; }
constexpr bool isFloating(Type type) { return type == Type::kFloat || type == Type::kDouble; }

// The JVM computes with booleans, bytes, chars and shorts as ints.
constexpr Type computationalType(Type type) {
  return type == Type::kBoolean || type == Type::kChar || type == Type::kByte || type == Type::kShort ? Type::kInt
                                                                                                      : type;
}

// Log2 of the size of a field or an array element.
constexpr int sizeShift(Type type) {
  if (type == Type::kBoolean || type == Type::kByte) return 0;
  if (type == Type::kChar || type == Type::kShort) return 1;
  return isWide(type) ? 3 : 2;
}

// One value as a frame slot holds it. An int or a float is in the low half, and the high half is zero.
struct Value {
  uint64_t bits = 0;

  constexpr Value() = default;
  constexpr Value(int32_t value) : bits(static_cast<uint32_t>(value)) {}
  constexpr Value(int64_t value) : bits(static_cast<uint64_t>(value)) {}
  constexpr Value(float value) : bits(std::bit_cast<uint32_t>(value)) {}
  constexpr Value(double value) : bits(std::bit_cast<uint64_t>(value)) {}
  Value(const Object* value) : bits(reinterpret_cast<uint64_t>(value)) {}

  constexpr int32_t asInt() const { return static_cast<int32_t>(bits); }
  constexpr int64_t asLong() const { return static_cast<int64_t>(bits); }
  constexpr float asFloat() const { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
  constexpr double asDouble() const { return std::bit_cast<double>(bits); }
  Object* asObject() const { return reinterpret_cast<Object*>(bits); }
};

}  // namespace tosca
