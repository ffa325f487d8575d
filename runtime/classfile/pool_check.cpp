#include "runtime/classfile/pool_check.h"

#include <algorithm>

#include "runtime/classfile/descriptor.h"

namespace tosca::classfile {

namespace {

// Before version 48 a character did not have to use its shortest form.
bool isModifiedUtf8(std::string_view text, bool allowLongForms) {
  // Most text is ASCII. A zero byte, which is never legal, wraps around.
  uint8_t highest = 0;
  for (char byte : text) highest = std::max(highest, static_cast<uint8_t>(byte - 1));
  if (highest < 0x7F) return true;

  for (size_t i = 0; i < text.size();) {
    uint32_t lead = static_cast<uint8_t>(text[i++]);
    if (lead != 0 && lead < 0x80) continue;
    if (lead < 0xC0 || lead >= 0xF0) return false;
    bool hasThreeBytes = lead >= 0xE0;
    uint32_t character = lead & 0x1F;
    for (int rest = hasThreeBytes ? 2 : 1; rest > 0; rest--) {
      if (i == text.size() || (text[i] & 0xC0) != 0x80) return false;
      character = character << 6 | (text[i++] & 0x3F);
    }
    bool isShortest = hasThreeBytes ? character >= 0x800 : character == 0 || character >= 0x80;
    if (!isShortest && !allowLongForms) return false;
  }
  return true;
}

bool isSeparator(char character) {
  return character == '.' || character == ';' || character == '[' || character == '/';
}

bool isFieldName(std::string_view text) { return !text.empty() && std::ranges::none_of(text, isSeparator); }

bool isMethodName(std::string_view text) {
  auto isBracket = [](char character) { return character == '<' || character == '>'; };
  return text == "<init>" || text == "<clinit>" || (isFieldName(text) && std::ranges::none_of(text, isBracket));
}

// Names with single slashes between them.
bool isBinaryName(std::string_view text) {
  char previous = '/';
  for (char character : text) {
    if (isSeparator(character) && (character != '/' || previous == '/')) return false;
    previous = character;
  }
  return previous != '/';
}

uint16_t firstVersionWith(Tag tag) {
  switch (tag) {
    case Tag::kMethodHandle:
    case Tag::kMethodType:
    case Tag::kInvokeDynamic: return 51;
    case Tag::kDynamic: return 55;
    default: return kOldestVersion;
  }
}

}  // namespace

// Texts are reached through references, so those are all checked first.
void PoolChecker::checkEntries() {
  for (uint32_t index = 1; index < pool_.size(); index++) checkReferences(index);
  for (uint32_t index = 1; index < pool_.size(); index++) checkTexts(index);
}

void PoolChecker::checkReferences(uint32_t index) {
  auto expect = [&](uint16_t target, Tag wanted) {
    require(is(target, wanted), "Invalid constant pool index {} in class file {}", target);
  };
  Tag tag = pool_.tag(index);
  require(version_ >= firstVersionWith(tag), "Class file version does not support constant tag {} in class file {}",
          static_cast<int>(tag));
  switch (tag) {
    case Tag::kUtf8:
      require(isModifiedUtf8(pool_.utf8(index), version_ < 48),
              "Illegal UTF8 string in constant pool in class file {}");
      break;
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType: expect(pool_.first(index), Tag::kUtf8); break;
    case Tag::kFieldref:
    case Tag::kMethodref:
    case Tag::kInterfaceMethodref:
      expect(pool_.first(index), Tag::kClass);
      expect(pool_.second(index), Tag::kNameAndType);
      break;
    case Tag::kNameAndType:
      expect(pool_.first(index), Tag::kUtf8);
      expect(pool_.second(index), Tag::kUtf8);
      break;
    case Tag::kMethodHandle: checkMethodHandleReference(index); break;
    case Tag::kDynamic:
    case Tag::kInvokeDynamic:
      expect(pool_.second(index), Tag::kNameAndType);
      bootstrapMethodsNeeded_ = std::max<uint32_t>(bootstrapMethodsNeeded_, pool_.first(index) + 1);
      break;
    case Tag::kModule:
    case Tag::kPackage:
      if (moduleTag_ == Tag::kInvalid) moduleTag_ = tag;
      break;
    default: break;
  }
}

void PoolChecker::checkMethodHandleReference(uint32_t index) {
  auto [kind, member] = pool_.methodHandle(index);
  require(member != 0 && member < pool_.size(), "Invalid constant pool index {} in class file {}", member);
  bool isMethod = is(member, Tag::kMethodref);
  switch (kind) {
    case ReferenceKind::kGetField:
    case ReferenceKind::kGetStatic:
    case ReferenceKind::kPutField:
    case ReferenceKind::kPutStatic:
      require(is(member, Tag::kFieldref), "Invalid constant pool index {} in class file {} (not a field)", member);
      break;
    case ReferenceKind::kInvokeStatic:
    case ReferenceKind::kInvokeSpecial:
      isMethod = isMethod || (version_ >= 52 && is(member, Tag::kInterfaceMethodref));
      [[fallthrough]];
    case ReferenceKind::kInvokeVirtual:
    case ReferenceKind::kNewInvokeSpecial:
      require(isMethod, "Invalid constant pool index {} in class file {} (not a method)", member);
      break;
    case ReferenceKind::kInvokeInterface:
      require(is(member, Tag::kInterfaceMethodref),
              "Invalid constant pool index {} in class file {} (not an interface method)", member);
      break;
    default: fail("Bad method handle kind at constant pool index {} in class file {}", index);
  }
}

void PoolChecker::checkTexts(uint32_t index) {
  switch (Tag tag = pool_.tag(index)) {
    case Tag::kClass: checkClassName(pool_.first(index)); break;
    case Tag::kNameAndType:
      for (uint16_t text : {pool_.second(index), pool_.first(index)}) {
        require(!pool_.utf8(text).empty(), "Illegal zero length constant pool entry at {} in class {}", text);
      }
      checkMember(index, pool_.utf8(pool_.second(index))[0] == '(');
      break;
    case Tag::kFieldref:
    case Tag::kDynamic: checkMember(pool_.second(index), false); break;
    case Tag::kMethodref:
    case Tag::kInterfaceMethodref:
    case Tag::kInvokeDynamic: {
      checkMember(pool_.second(index), true);
      uint16_t name = pool_.first(pool_.second(index));
      require(tag != Tag::kMethodref || pool_.utf8(name) != "<clinit>",
              "Bad method name at constant pool index {} in class file {}", name);
      break;
    }
    case Tag::kMethodHandle: {
      auto [kind, member] = pool_.methodHandle(index);
      uint16_t name = pool_.first(pool_.second(member));
      if (kind == ReferenceKind::kNewInvokeSpecial) {
        require(pool_.utf8(name) == "<init>", "Bad constructor name at constant pool index {} in class file {}", name);
      } else if (kind >= ReferenceKind::kInvokeVirtual) {
        require(!pool_.utf8(name).starts_with('<'), "Bad method name at constant pool index {} in class file {}", name);
      }
      break;
    }
    case Tag::kMethodType: checkMethodDescriptor("type", pool_.first(index)); break;
    default: break;
  }
}

void PoolChecker::checkMember(uint32_t nameAndType, bool isMethod) {
  uint16_t name = pool_.first(nameAndType);
  if (isMethod) {
    checkMethodName(name);
    checkMethodDescriptor(pool_.utf8(name), pool_.second(nameAndType));
  } else {
    checkFieldName(name);
    checkFieldDescriptor(name, pool_.second(nameAndType));
  }
}

bool PoolChecker::isFirstUse(uint16_t text, Role role) {
  uint8_t before = texts_[text].checkedRoles;
  texts_[text].checkedRoles |= 1 << static_cast<int>(role);
  return before != texts_[text].checkedRoles;
}

void PoolChecker::checkClassName(uint16_t name) {
  if (!isFirstUse(name, Role::kClassName)) return;
  std::string_view text = pool_.utf8(name);
  require(text.starts_with('[') ? fieldDescriptorLength(text) == text.size() : isBinaryName(text),
          "Illegal class name \"{}\" in class file {}", text);
}

void PoolChecker::checkFieldName(uint16_t name) {
  if (!isFirstUse(name, Role::kFieldName)) return;
  require(isFieldName(pool_.utf8(name)), "Illegal field name \"{}\" in class {}", pool_.utf8(name));
}

void PoolChecker::checkMethodName(uint16_t name) {
  if (!isFirstUse(name, Role::kMethodName)) return;
  require(isMethodName(pool_.utf8(name)), "Illegal method name \"{}\" in class {}", pool_.utf8(name));
}

void PoolChecker::checkFieldDescriptor(uint16_t name, uint16_t descriptor) {
  if (!isFirstUse(descriptor, Role::kFieldDescriptor)) return;
  std::string_view text = pool_.utf8(descriptor);
  require(!text.empty() && fieldDescriptorLength(text) == text.size(),
          R"(Field "{0}" in class {2} has illegal signature "{1}")", pool_.utf8(name), text);
}

uint32_t PoolChecker::checkMethodDescriptor(std::string_view name, uint16_t descriptor) {
  std::string_view text = pool_.utf8(descriptor);
  auto expect = [&](bool condition) {
    require(condition, R"(Method "{0}" in class {2} has illegal signature "{1}")", name, text);
  };
  if (isFirstUse(descriptor, Role::kMethodDescriptor)) {
    expect(text.starts_with('('));
    std::string_view rest = text.substr(1);
    while (size_t length = fieldDescriptorLength(rest)) {
      texts_[descriptor].parameterWords += wordsOf(typeFromDescriptor(rest[0]));
      rest.remove_prefix(length);
    }
    expect(rest.size() > 1 && rest[0] == ')');
    expect(rest == ")V" || fieldDescriptorLength(rest.substr(1)) == rest.size() - 1);
  }
  if (name.starts_with('<')) expect(text.back() == 'V');
  if (name == "<clinit>" && version_ >= 51) expect(text == "()V");
  return texts_[descriptor].parameterWords;
}

// Of the field descriptor that `text` starts with, or 0 if there is none.
size_t PoolChecker::fieldDescriptorLength(std::string_view text) const {
  size_t dimensions = text.find_first_not_of('[');
  if (dimensions == std::string_view::npos) return 0;
  require(dimensions <= kMostDimensions, "Array type descriptor has more than 255 dimensions in class file {}");
  char element = text[dimensions];
  if (element != 'L') {
    Type type = typeFromDescriptor(element);
    return type == Type::kReference || type == Type::kVoid ? 0 : dimensions + 1;
  }
  size_t end = text.find(';', dimensions);
  if (end == std::string_view::npos) return 0;
  require(isBinaryName(text.substr(dimensions + 1, end - dimensions - 1)),
          "Class name is empty or contains illegal character in descriptor in class file {}");
  return end + 1;
}

uint16_t PoolChecker::identityOf(uint16_t text) {
  uint16_t& identity = texts_[text].identity;
  if (identity == 0) identity = identities_.try_emplace(pool_.utf8(text), text).first->second;
  return identity;
}

}  // namespace tosca::classfile
