// Between a Value and the C types in which JNI and Unsafe see Java's primitives.
#pragma once

#include <jni.h>

#include <type_traits>

#include "runtime/base/java_type.h"

namespace tosca {

template <typename T>
constexpr Type typeOf() {
  if (std::is_same_v<T, jboolean>) return Type::kBoolean;
  if (std::is_same_v<T, jbyte>) return Type::kByte;
  if (std::is_same_v<T, jchar>) return Type::kChar;
  if (std::is_same_v<T, jshort>) return Type::kShort;
  if (std::is_same_v<T, jint>) return Type::kInt;
  if (std::is_same_v<T, jlong>) return Type::kLong;
  if (std::is_same_v<T, jfloat>) return Type::kFloat;
  if (std::is_same_v<T, jdouble>) return Type::kDouble;
  return Type::kReference;
}

template <typename T>
T primitiveFrom(Value value) {
  if constexpr (std::is_same_v<T, jfloat>) {
    return value.asFloat();
  } else if constexpr (std::is_same_v<T, jdouble>) {
    return value.asDouble();
  } else {
    return static_cast<T>(value.bits);
  }
}

// Any bit makes a C boolean true, but Java's is 0 or 1.
template <typename T>
Value valueFrom(T primitive) {
  if constexpr (std::is_same_v<T, jboolean>) {
    return primitive != 0;
  } else {
    return primitive;
  }
}

}  // namespace tosca
