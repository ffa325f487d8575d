// The constant pool (JVMS 4.4) as a table of offsets into the class's bytes. An accessor decodes its entry when asked,
// and expects an index with the right tag: the parser has checked the pool's own references, the verifier the code's.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/classfile/big_endian.h"

namespace tosca::classfile {

enum class Tag : uint8_t {
  kInvalid = 0,  // index 0, the index after a long or double, or an index out of range
  kUtf8 = 1,
  kInteger = 3,
  kFloat,
  kLong,
  kDouble,
  kClass,
  kString,
  kFieldref,
  kMethodref,
  kInterfaceMethodref,
  kNameAndType,
  kMethodHandle = 15,
  kMethodType,
  kDynamic,
  kInvokeDynamic,
  kModule,
  kPackage,
};

// Whether an ldc or a bootstrap method can be given such an entry.
constexpr bool isLoadable(Tag tag) {
  return (tag >= Tag::kInteger && tag <= Tag::kString) || (tag >= Tag::kMethodHandle && tag <= Tag::kDynamic);
}

enum class ReferenceKind : uint8_t {
  kGetField = 1,
  kGetStatic,
  kPutField,
  kPutStatic,
  kInvokeVirtual,
  kInvokeStatic,
  kInvokeSpecial,
  kNewInvokeSpecial,
  kInvokeInterface,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

struct MemberRef {
  std::string_view className;
  std::string_view name;
  std::string_view descriptor;
  uint16_t classIndex;
};

struct MethodHandleRef {
  ReferenceKind kind;
  uint16_t memberIndex;
};

struct DynamicRef {
  std::string_view name;
  std::string_view descriptor;
  uint16_t bootstrapIndex;  // into ClassFile::bootstrapMethods
};

class ConstantPool {
 public:
  ConstantPool() = default;
  // Each offset is that of an entry's tag, or of a zero byte for an index that has no entry.
  ConstantPool(const uint8_t* classBytes, std::span<const uint32_t> offsets) : bytes_(classBytes), offsets_(offsets) {}

  // One more than the highest index.
  uint32_t size() const { return static_cast<uint32_t>(offsets_.size()); }
  Tag tag(uint32_t index) const { return index < size() ? static_cast<Tag>(bytes_[offsets_[index]]) : Tag::kInvalid; }

  // All text is modified UTF-8, with no zero byte after it.
  std::string_view utf8(uint32_t index) const { return {reinterpret_cast<const char*>(body(index) + 2), first(index)}; }
  // "java/lang/String", or a descriptor for an array class.
  std::string_view className(uint32_t index) const { return utf8(first(index)); }
  std::string_view string(uint32_t index) const { return utf8(first(index)); }
  std::string_view methodType(uint32_t index) const { return utf8(first(index)); }

  int32_t intAt(uint32_t index) const { return static_cast<int32_t>(readU4(body(index))); }
  int64_t longAt(uint32_t index) const { return static_cast<int64_t>(readU8(body(index))); }
  float floatAt(uint32_t index) const { return std::bit_cast<float>(readU4(body(index))); }
  double doubleAt(uint32_t index) const { return std::bit_cast<double>(readU8(body(index))); }

  NameAndType nameAndType(uint32_t index) const { return {utf8(first(index)), utf8(second(index))}; }
  // Of a Fieldref, Methodref or InterfaceMethodref.
  MemberRef member(uint32_t index) const {
    NameAndType member = nameAndType(second(index));
    return {className(first(index)), member.name, member.descriptor, first(index)};
  }
  MethodHandleRef methodHandle(uint32_t index) const {
    return {static_cast<ReferenceKind>(*body(index)), readU2(body(index) + 1)};
  }
  // Of a Dynamic or InvokeDynamic.
  DynamicRef dynamic(uint32_t index) const {
    NameAndType site = nameAndType(second(index));
    return {site.name, site.descriptor, first(index)};
  }
  // Of any of the five kinds above that end in a NameAndType: what a field access or a call pops and pushes.
  std::string_view descriptor(uint32_t index) const { return utf8(second(second(index))); }

  // The two 16-bit numbers that follow the tag.
  uint16_t first(uint32_t index) const { return readU2(body(index)); }
  uint16_t second(uint32_t index) const { return readU2(body(index) + 2); }

 private:
  const uint8_t* body(uint32_t index) const { return bytes_ + offsets_[index] + 1; }

  const uint8_t* bytes_ = nullptr;
  std::span<const uint32_t> offsets_;
};

}  // namespace tosca::classfile
