// The format checks of the constant pool, and of the names and descriptors in it (JVMS 4.2 to 4.4).
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "runtime/classfile/class_file.h"
#include "runtime/classfile/reader.h"

namespace tosca::classfile {

// Thousands of members can share one text of 64 KB. Each verdict on a text is remembered, to keep the time linear.
class PoolChecker {
 public:
  explicit PoolChecker(const ClassFile& file)
      : pool_(file.pool), version_(file.majorVersion), className_(file.name), texts_(file.pool.size()) {}

  void checkEntries();
  // The first Module or Package entry, which only a module descriptor may have; or kInvalid.
  Tag moduleTag() const { return moduleTag_; }
  // How many bootstrap methods the entries need.
  uint32_t bootstrapMethodsNeeded() const { return bootstrapMethodsNeeded_; }

  // These take the indices of Utf8 entries. `name` is for the message.
  void checkFieldName(uint16_t name);
  void checkMethodName(uint16_t name);
  void checkFieldDescriptor(uint16_t name, uint16_t descriptor);
  // Returns the words of the parameters.
  uint32_t checkMethodDescriptor(std::string_view name, uint16_t descriptor);
  // The same number for equal texts.
  uint16_t identityOf(uint16_t text);

  std::string_view className() const { return className_; }
  void setClassName(std::string_view name) { className_ = name; }
  bool is(uint32_t index, Tag tag) const { return pool_.tag(index) == tag; }

  // Throws a ClassFormatError. The class's name is the format's last argument.
  template <typename... Arguments>
  [[noreturn]] void fail(const char* format, Arguments... arguments) const {
    refuse(Error::Kind::kClassFormatError, format, arguments..., className_);
  }
  template <typename... Arguments>
  void require(bool condition, const char* format, Arguments... arguments) const {
    if (!condition) fail(format, arguments...);
  }

 private:
  enum class Role : uint8_t { kClassName, kFieldName, kMethodName, kFieldDescriptor, kMethodDescriptor };

  struct Text {
    uint8_t checkedRoles = 0;
    uint16_t identity = 0;
    uint32_t parameterWords = 0;
  };

  bool isFirstUse(uint16_t text, Role role);
  void checkReferences(uint32_t index);
  void checkMethodHandleReference(uint32_t index);
  void checkTexts(uint32_t index);
  void checkClassName(uint16_t name);
  void checkMember(uint32_t nameAndType, bool isMethod);
  size_t fieldDescriptorLength(std::string_view text) const;

  const ConstantPool& pool_;
  uint16_t version_;
  std::string_view className_;
  std::vector<Text> texts_;
  std::unordered_map<std::string_view, uint16_t> identities_;
  Tag moduleTag_ = Tag::kInvalid;
  uint32_t bootstrapMethodsNeeded_ = 0;
};

}  // namespace tosca::classfile
