#include "runtime/classfile/format_check.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "runtime/classfile/descriptor.h"
#include "runtime/classfile/pool_check.h"

namespace tosca::classfile {

namespace {

constexpr uint16_t kVisibility = kAccPublic | kAccPrivate | kAccProtected;
constexpr uint32_t kLongestCode = 65535;

enum Place : uint8_t { kInClass = 1, kInField = 2, kInMethod = 4, kInCode = 8, kInComponent = 16 };
constexpr uint8_t kInDeclaration = kInClass | kInField | kInMethod | kInComponent;

const char* nameOf(Place place) {
  switch (place) {
    case kInClass: return "class";
    case kInField: return "field";
    case kInMethod: return "method";
    case kInCode: return "code";
    default: return "record component";
  }
}

// The attributes of which a list may have only one (JVMS 4.7), and where.
struct SingleAttribute {
  char name[40];
  uint8_t places;
};
constexpr SingleAttribute kSingleAttributes[] = {
    {"Code", kInMethod},
    {"StackMapTable", kInCode},
    {"Exceptions", kInMethod},
    {"MethodParameters", kInMethod},
    {"AnnotationDefault", kInMethod},
    {"RuntimeVisibleParameterAnnotations", kInMethod},
    {"RuntimeInvisibleParameterAnnotations", kInMethod},
    {"Signature", kInDeclaration},
    {"RuntimeVisibleAnnotations", kInDeclaration},
    {"RuntimeInvisibleAnnotations", kInDeclaration},
    {"RuntimeVisibleTypeAnnotations", kInDeclaration},
    {"RuntimeInvisibleTypeAnnotations", kInDeclaration},
    {"SourceFile", kInClass},
    {"SourceDebugExtension", kInClass},
    {"InnerClasses", kInClass},
    {"EnclosingMethod", kInClass},
    {"BootstrapMethods", kInClass},
    {"NestHost", kInClass},
    {"NestMembers", kInClass},
    {"Record", kInClass},
    {"PermittedSubclasses", kInClass},
};

// Sorts the keys, and returns one that occurs twice.
std::optional<uint64_t> findDuplicate(std::vector<uint64_t>& keys) {
  std::ranges::sort(keys);
  auto duplicate = std::ranges::adjacent_find(keys);
  return duplicate == keys.end() ? std::nullopt : std::optional(*duplicate);
}

uint64_t keyOf(uint64_t first, uint64_t second, uint64_t third, uint64_t last) {
  return first << 48 | second << 32 | third << 16 | last;
}

class FormatChecker : PoolChecker {
 public:
  explicit FormatChecker(const ClassFile& file) : PoolChecker(file), pool_(file.pool), version_(file.majorVersion) {}

  void check(Reader& reader, std::string_view expectedName) {
    checkEntries();
    flags_ = checkClassFlags(reader.u2(), 0);
    require(moduleTag() == Tag::kInvalid, "Unknown constant tag {} in class file {}", static_cast<int>(moduleTag()));
    checkSupertypes(reader, checkOwnName(reader.u2(), expectedName));
    checkMembers(reader, "field", &FormatChecker::checkField);
    checkMembers(reader, "method", &FormatChecker::checkMethod);
    checkClassAttributes(reader);
    require(reader.remaining() == 0, "Extra bytes at the end of class file {}");
  }

 private:
  struct Member {
    uint16_t flags;
    uint16_t name;
    uint16_t descriptor;
  };

  bool isInterface() const { return (flags_ & kAccInterface) != 0; }
  bool isInstanceClass(uint16_t index) const { return is(index, Tag::kClass) && pool_.className(index)[0] != '['; }

  uint16_t checkClassFlags(uint16_t written, uint16_t alsoAllowed) {
    if (version_ >= 53 && (written & kAccModule) != 0) {
      refuse(Error::Kind::kNoClassDefFoundError, "{} is not a class because access_flag ACC_MODULE is set",
             className());
    }
    uint16_t flags = effectiveClassFlags(written, version_) | (written & alsoAllowed);
    auto has = [&](uint16_t any) { return (flags & any) != 0; };
    bool isLegal = !(has(kAccAbstract) && has(kAccFinal));
    if (has(kAccInterface)) {
      isLegal = isLegal && has(kAccAbstract) && (version_ < 49 || !has(kAccSuper | kAccEnum));
    } else {
      isLegal = isLegal && (version_ < 49 || !has(kAccAnnotation));
    }
    require(isLegal, "Illegal class modifiers in class {1}: 0x{0:X}", flags);
    return flags;
  }

  std::string_view checkOwnName(uint16_t index, std::string_view expectedName) {
    require(is(index, Tag::kClass), "Invalid this class index {} in constant pool in class file {}", index);
    require(isInstanceClass(index), "Bad class name in class file {}");
    std::string_view name = pool_.className(index);
    checkExpectedName(name, expectedName);
    setClassName(name);
    return name;
  }

  void checkSupertypes(Reader& reader, std::string_view name) {
    uint16_t super = reader.u2();
    if (super != 0 || name != "java/lang/Object") {
      require(is(super, Tag::kClass), "Invalid superclass index {} in class file {}", super);
      require(isInstanceClass(super), "Bad superclass name in class file {}");
      require(!isInterface() || pool_.className(super) == "java/lang/Object",
              "Interfaces must have java.lang.Object as superclass in class file {}");
    }
    std::vector<uint64_t> names;
    for (uint32_t count = reader.u2(); count > 0; count--) {
      uint16_t index = reader.u2();
      require(is(index, Tag::kClass), "Interface name has bad constant pool index {} in class file {}", index);
      require(isInstanceClass(index), "Bad interface name in class file {}");
      names.push_back(identityOf(pool_.first(index)));
    }
    require(super != 0 || names.empty(), "java.lang.Object cannot implement an interface in class file {}");
    if (auto twice = findDuplicate(names)) fail("Duplicate interface name \"{}\" in class file {}", pool_.utf8(*twice));
  }

  void checkMembers(Reader& reader, std::string_view kind, void (FormatChecker::*checkOne)(Reader&, Member)) {
    std::vector<uint64_t> keys;
    for (uint32_t count = reader.u2(); count > 0; count--) {
      Member member{reader.u2(), reader.u2(), reader.u2()};
      (this->*checkOne)(reader, member);
      keys.push_back(keyOf(0, 0, identityOf(member.name), identityOf(member.descriptor)));
    }
    if (auto twice = findDuplicate(keys)) {
      fail(R"(Duplicate {} name "{}" with signature "{}" in class file {})", kind, pool_.utf8(*twice >> 16),
           pool_.utf8(*twice & 0xFFFF));
    }
  }

  // Checks what all attribute lists have in common, and calls visit(name, body) on each attribute.
  template <typename Visitor>
  void checkAttributes(Reader& reader, Place place, Visitor visit) {
    uint32_t seen = 0;
    for (uint32_t count = reader.u2(); count > 0; count--) {
      uint16_t nameIndex = reader.u2();
      uint32_t length = reader.u4();
      require(is(nameIndex, Tag::kUtf8), "Invalid {} attribute name index {} in class file {}", nameOf(place),
              nameIndex);
      Bytes body(reader.take(length), length);
      std::string_view name = pool_.utf8(nameIndex);
      if (!versionKnowsAttribute(version_, name)) continue;
      for (uint32_t i = 0; i < std::size(kSingleAttributes); i++) {
        if ((kSingleAttributes[i].places & place) == 0 || name != kSingleAttributes[i].name) continue;
        require((seen >> i & 1) == 0, "Multiple '{}' attributes in class file {}", name);
        seen |= 1U << i;
        break;
      }
      if (place != kInCode && name == "Signature") {
        checkIndexAttribute(name, body, Tag::kUtf8);
      } else if ((place & (kInClass | kInField | kInMethod)) != 0 && (name == "Synthetic" || name == "Deprecated")) {
        requireLength(name, body, 0);
      } else {
        visit(name, body);
      }
    }
  }

  void requireLength(std::string_view name, Bytes body, size_t length) {
    require(body.size() == length, "Wrong {} attribute length {} in class file {}", name, body.size());
  }

  void requireEntry(std::string_view attribute, uint16_t index, Tag tag) {
    require(is(index, tag), "Invalid constant pool index {} in {} attribute in class file {}", index, attribute);
  }

  void checkIndexAttribute(std::string_view name, Bytes body, Tag tag) {
    requireLength(name, body, 2);
    requireEntry(name, readU2(body.data()), tag);
  }

  template <typename Row>
  std::span<const Row> checkTable(std::string_view name, Bytes body) {
    require(body.size() >= 2 && body.size() == 2 + readU2(body.data()) * sizeof(Row),
            "{} attribute has wrong length in class file {}", name);
    return countedTableAt<Row>(body.data());
  }

  void checkClassTable(std::string_view name, Bytes body) {
    for (uint16_t index : checkTable<U2>(name, body)) requireEntry(name, index, Tag::kClass);
  }

  void checkField(Reader& reader, Member field) {
    uint16_t flags = field.flags & kFieldFlags;
    bool isLegal = std::popcount<uint16_t>(flags & kVisibility) <= 1 && (~flags & (kAccFinal | kAccVolatile)) != 0;
    if (isInterface()) {
      uint16_t optional = version_ < 49 ? kAccSynthetic | kAccEnum : kAccSynthetic;
      isLegal = (flags & ~optional) == (kAccPublic | kAccStatic | kAccFinal);
    }
    require(isLegal, "Illegal field modifiers in class {1}: 0x{0:X}", flags);
    require(is(field.name, Tag::kUtf8), "Invalid constant pool index {} for field name in class file {}", field.name);
    checkFieldName(field.name);
    require(is(field.descriptor, Tag::kUtf8), "Invalid constant pool index {} for field signature in class file {}",
            field.descriptor);
    checkFieldDescriptor(field.name, field.descriptor);

    bool hasValue = false;
    checkAttributes(reader, kInField, [&](std::string_view name, Bytes body) {
      if ((flags & kAccStatic) == 0 || name != "ConstantValue") return;
      require(!std::exchange(hasValue, true), "Duplicate ConstantValue attribute in class file {}");
      requireLength(name, body, 2);
      checkConstantValue(readU2(body.data()), pool_.utf8(field.descriptor));
    });
  }

  void checkConstantValue(uint16_t index, std::string_view descriptor) {
    require(index != 0 && index < pool_.size(),
            "Bad initial value index {} in ConstantValue attribute in class file {}", index);
    Tag tag = Tag::kInteger;
    switch (typeFromDescriptor(descriptor[0])) {
      case Type::kLong: tag = Tag::kLong; break;
      case Type::kFloat: tag = Tag::kFloat; break;
      case Type::kDouble: tag = Tag::kDouble; break;
      case Type::kReference:
        require(is(index, Tag::kString) && descriptor == "Ljava/lang/String;",
                "Bad string initial value in class file {}");
        return;
      default: break;
    }
    require(is(index, tag), "Inconsistent constant value type in class file {}");
  }

  bool areLegalMethodFlags(uint16_t flags, bool isConstructor) const {
    auto has = [&](uint16_t any) { return (flags & any) != 0; };
    if (std::popcount<uint16_t>(flags & kVisibility) > 1) return false;
    if (has(kAccAbstract)) {
      if (has(kAccFinal | kAccNative | kAccPrivate | kAccStatic)) return false;
      if (version_ >= 49 && has(version_ < 61 ? kAccSynchronized | kAccStrict : kAccSynchronized)) return false;
    }
    if (isInterface()) {
      if (version_ < 52) return has(kAccPublic) && has(kAccAbstract);
      return has(kAccPublic | kAccPrivate) && !has(kAccNative | kAccFinal | kAccSynchronized);
    }
    if (!isConstructor) return true;
    return !has(kAccStatic | kAccFinal | kAccSynchronized | kAccNative | kAccAbstract) &&
           (version_ < 49 || !has(kAccBridge));
  }

  void checkMethod(Reader& reader, Member method) {
    require(is(method.name, Tag::kUtf8), "Illegal constant pool index {} for method name in class file {}",
            method.name);
    checkMethodName(method.name);
    require(is(method.descriptor, Tag::kUtf8), "Illegal constant pool index {} for method signature in class file {}",
            method.descriptor);
    std::string_view methodName = pool_.utf8(method.name);
    uint16_t flags = effectiveMethodFlags(method.flags, methodName);
    if (methodName == "<clinit>") {
      require(version_ < 51 || (method.flags & kAccStatic) != 0, "Method <clinit> is not static in class file {}");
    } else {
      bool isConstructor = methodName == "<init>";
      require(areLegalMethodFlags(flags, isConstructor), "Method {0} in class {2} has illegal modifiers: 0x{1:X}",
              methodName, method.flags);
      require(!isConstructor || !isInterface(), "Interface cannot have a method named <init> in class file {}");
    }
    uint32_t words = checkMethodDescriptor(methodName, method.descriptor) + ((flags & kAccStatic) != 0 ? 0 : 1);
    require(words <= kMostArgumentWords, "Too many arguments in method signature in class file {}");

    bool needsCode = (flags & (kAccNative | kAccAbstract)) == 0;
    bool hasCode = false;
    checkAttributes(reader, kInMethod, [&](std::string_view name, Bytes body) {
      if (name == "Code") {
        require(needsCode, "Code attribute in native or abstract methods in class file {}");
        hasCode = true;
        checkCode(Reader(body), words);
      } else if (name == "Exceptions") {
        checkClassTable(name, body);
      } else if (name == "MethodParameters") {
        requireLength(name, body, body.empty() ? 1 : 1 + body[0] * sizeof(MethodParameter));
      }
    });
    require(hasCode == needsCode, "Absent Code attribute in method that is not native or abstract in class file {}");
  }

  void checkCode(Reader reader, uint32_t parameterWords) {
    reader.u2();  // any max_stack is well-formed
    uint32_t maxLocals = reader.u2();
    uint32_t size = reader.u4();
    require(parameterWords <= maxLocals, "Arguments can't fit into locals in class file {}");
    require(size > 0 && size <= kLongestCode, "Invalid method Code length {} in class file {}", size);
    reader.take(size);
    for (const ExceptionHandler& entry : reader.countedTable<ExceptionHandler>()) {
      require(entry.start < entry.end && entry.end <= size, "Illegal exception table range in class file {}");
      require(entry.handler < size, "Illegal exception table handler in class file {}");
      require(entry.catchTypeIndex == 0 || is(entry.catchTypeIndex, Tag::kClass),
              "Catch type in exception table has bad constant type in class file {}");
    }

    std::vector<uint64_t> variables;
    std::vector<uint64_t> genericVariables;
    checkAttributes(reader, kInCode, [&](std::string_view name, Bytes body) {
      if (name == "LineNumberTable") {
        for (const LineNumber& entry : checkTable<LineNumber>(name, body)) {
          require(entry.start < size, "Invalid pc in LineNumberTable in class file {}");
        }
      } else if (bool isGeneric = name == "LocalVariableTypeTable"; isGeneric || name == "LocalVariableTable") {
        for (const LocalVariable& entry : checkTable<LocalVariable>(name, body)) {
          checkLocalVariable(name, entry, isGeneric, size, maxLocals);
          (isGeneric ? genericVariables : variables)
              .push_back(keyOf(entry.start, entry.length, entry.local, entry.nameIndex));
        }
      }
    });
    require(reader.remaining() == 0, "Code segment has wrong length in class file {}");
    if (version_ >= 49 && !variables.empty()) matchLocalVariables(variables, genericVariables);
  }

  void checkLocalVariable(std::string_view table, const LocalVariable& entry, bool isGeneric, uint32_t codeSize,
                          uint32_t maxLocals) {
    uint32_t start = entry.start;
    uint32_t length = entry.length;
    uint32_t local = entry.local;
    require(start < codeSize, "Invalid start_pc {} in {} in class file {}", start, table);
    require(start + length <= codeSize, "Invalid length {} in {} in class file {}", length, table);
    for (auto [role, index] :
         {std::pair<const char*, uint16_t>("Name", entry.nameIndex), {"Signature", entry.descriptorIndex}}) {
      require(is(index, Tag::kUtf8), "{} index {} in {} has bad constant type in class file {}", role, index, table);
    }
    checkFieldName(entry.nameIndex);
    uint32_t words = 1;
    if (!isGeneric) {
      checkFieldDescriptor(entry.nameIndex, entry.descriptorIndex);
      words = wordsOf(typeFromDescriptor(pool_.utf8(entry.descriptorIndex)[0]));
    }
    require(local + words <= maxLocals, "Invalid index {} in {} in class file {}", local, table);
  }

  void matchLocalVariables(std::vector<uint64_t>& variables, std::vector<uint64_t>& genericVariables) {
    if (auto twice = findDuplicate(variables)) {
      fail("Duplicated LocalVariableTable attribute entry '{}' in class file {}", pool_.utf8(*twice & 0xFFFF));
    }
    for (uint64_t key : genericVariables) {
      require(std::ranges::binary_search(variables, key),
              "LVTT entry for '{}' in class file {} does not match any LVT entry", pool_.utf8(key & 0xFFFF));
    }
    if (auto twice = findDuplicate(genericVariables)) {
      fail("Duplicated LocalVariableTypeTable attribute entry '{}' in class file {}", pool_.utf8(*twice & 0xFFFF));
    }
  }

  void checkClassAttributes(Reader& reader) {
    bool hasBootstrapMethods = false;
    bool isInNest = false;
    checkAttributes(reader, kInClass, [&](std::string_view name, Bytes body) {
      if (name == "SourceFile") {
        checkIndexAttribute(name, body, Tag::kUtf8);
      } else if (name == "InnerClasses") {
        checkInnerClasses(name, body);
      } else if (name == "EnclosingMethod") {
        requireLength(name, body, sizeof(EnclosingMethod));
        requireEntry(name, readU2(body.data()), Tag::kClass);
        if (uint16_t method = readU2(body.data() + 2)) requireEntry(name, method, Tag::kNameAndType);
      } else if (name == "BootstrapMethods") {
        hasBootstrapMethods = true;
        checkBootstrapMethods(name, body);
      } else if (name == "NestHost" || name == "NestMembers") {
        require(!std::exchange(isInNest, true), "Conflicting NestHost and NestMembers attributes in class file {}");
        name == "NestHost" ? checkIndexAttribute(name, body, Tag::kClass) : checkClassTable(name, body);
      } else if (name == "Record") {
        checkRecord(name, body);
      } else if (name == "PermittedSubclasses") {
        require((flags_ & kAccFinal) == 0, "PermittedSubclasses attribute in final class in class file {}");
        checkClassTable(name, body);
        require(body.size() > 2, "PermittedSubclasses attribute is empty in class file {}");
      }
    });
    require(hasBootstrapMethods || bootstrapMethodsNeeded() == 0,
            "Missing BootstrapMethods attribute in class file {}");
  }

  void checkInnerClasses(std::string_view name, Bytes body) {
    std::vector<uint64_t> keys;
    for (const InnerClass& entry : checkTable<InnerClass>(name, body)) {
      requireEntry(name, entry.innerClassIndex, Tag::kClass);
      if (entry.outerClassIndex != 0) {
        requireEntry(name, entry.outerClassIndex, Tag::kClass);
        require(isInstanceClass(entry.outerClassIndex),
                "Outer class is an array class in InnerClasses attribute in class file {}");
      }
      if (entry.simpleNameIndex != 0) requireEntry(name, entry.simpleNameIndex, Tag::kUtf8);
      require(entry.innerClassIndex != entry.outerClassIndex, "Class is both outer and inner class in class file {}");
      uint16_t flags = checkClassFlags(entry.flags, kAccPrivate | kAccProtected | kAccStatic);
      keys.push_back(keyOf(entry.innerClassIndex, entry.outerClassIndex, entry.simpleNameIndex, flags));
    }
    require(version_ < 49 || !findDuplicate(keys), "Duplicate entry in InnerClasses attribute in class file {}");
  }

  void checkBootstrapMethods(std::string_view name, Bytes body) {
    Reader reader(body);
    uint32_t count = reader.u2();
    require(count >= bootstrapMethodsNeeded(), "Short length on BootstrapMethods in class file {}");
    for (; count > 0; count--) {
      requireEntry(name, reader.u2(), Tag::kMethodHandle);
      for (uint16_t argument : reader.countedTable<U2>()) {
        require(isLoadable(pool_.tag(argument)), "argument_index {} has bad constant type in class file {}", argument);
      }
    }
    requireLength(name, body, body.size() - reader.remaining());
  }

  void checkRecord(std::string_view name, Bytes body) {
    Reader reader(body);
    for (uint32_t count = reader.u2(); count > 0; count--) {
      uint16_t componentName = reader.u2();
      uint16_t descriptor = reader.u2();
      requireEntry(name, componentName, Tag::kUtf8);
      checkFieldName(componentName);
      requireEntry(name, descriptor, Tag::kUtf8);
      checkFieldDescriptor(componentName, descriptor);
      checkAttributes(reader, kInComponent, [](std::string_view, Bytes) {});
    }
    requireLength(name, body, body.size() - reader.remaining());
  }

  const ConstantPool& pool_;
  uint16_t version_;
  uint16_t flags_ = 0;
};

}  // namespace

void checkFormat(const ClassFile& file, Reader rest, std::string_view expectedName) {
  FormatChecker(file).check(rest, expectedName);
}

}  // namespace tosca::classfile
