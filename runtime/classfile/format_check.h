// Format checking (JVMS 4.8): everything that can be said about a class file without reading its instructions or
// another class. After it, the accessors of class_file.h cannot go wrong.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/classfile/class_file.h"
#include "runtime/classfile/reader.h"

namespace tosca::classfile {

// `file` has only its version, its pool and a name for messages; `rest` is what follows the pool. Throws an Error.
void checkFormat(const ClassFile& file, Reader rest, std::string_view expectedName);

inline void checkExpectedName(std::string_view name, std::string_view expectedName) {
  if (!expectedName.empty() && name != expectedName) {
    refuse(Error::Kind::kNoClassDefFoundError, "{} (wrong name: {})", expectedName, name);
  }
}

// Flags that the specification does not assign are ignored.
constexpr uint16_t kClassFlags =
    kAccPublic | kAccFinal | kAccSuper | kAccInterface | kAccAbstract | kAccSynthetic | kAccAnnotation | kAccEnum;
constexpr uint16_t kMemberFlags = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal | kAccSynthetic;
constexpr uint16_t kFieldFlags = kMemberFlags | kAccVolatile | kAccTransient | kAccEnum;
constexpr uint16_t kMethodFlags =
    kMemberFlags | kAccSynchronized | kAccBridge | kAccVarargs | kAccNative | kAccAbstract | kAccStrict;

// Old compilers forgot to call their interfaces abstract.
constexpr uint16_t effectiveClassFlags(uint16_t flags, uint16_t majorVersion) {
  bool isOldInterface = (flags & kAccInterface) != 0 && majorVersion < 50;
  return (flags & kClassFlags) | (isOldInterface ? kAccAbstract : 0);
}

constexpr uint16_t effectiveMethodFlags(uint16_t flags, std::string_view name) {
  return name == "<clinit>" ? kAccStatic : flags & kMethodFlags;
}

}  // namespace tosca::classfile
