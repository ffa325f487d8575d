// Reading and writing objects from C++. Nothing here collects or throws.
#pragma once

#include <string>
#include <string_view>

#include "gc/barrier.h"
#include "runtime/base/java_type.h"

namespace tosca {

// A field or element of any type. A narrow value is extended to an int, as the JVM's loads do.
Value loadValue(Object* holder, size_t offset, Type type);
void storeValue(Object* holder, size_t offset, Type type, Value value);

constexpr size_t elementOffset(Type type, size_t index) { return gc::kElementsOffset + (index << sizeShift(type)); }
inline Object* elementAt(Array* array, size_t index) {
  return gc::loadReference(array, elementOffset(Type::kReference, index));
}
inline void setElement(Array* array, size_t index, const Object* value) {
  gc::storeReference(array, elementOffset(Type::kReference, index), value);
}

// Assigned at the first request, and never zero.
int32_t identityHash(Object* object);

// The characters of a java.lang.String, good until the next collection.
struct StringView {
  const void* characters;
  int32_t length;
  bool isLatin1;

  char16_t operator[](int32_t index) const {
    return isLatin1 ? static_cast<const uint8_t*>(characters)[index] : static_cast<const char16_t*>(characters)[index];
  }
};
StringView viewString(Object* string);
// A program's string may be too large to copy, so these end after 65,536 characters. No name in a class file is so
// long.
std::string toModifiedUtf8(Object* string);
std::string toUtf8(Object* string);  // for people and files

}  // namespace tosca
