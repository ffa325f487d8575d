#include "runtime/classfile/verifier/types.h"

#include <algorithm>

#include "runtime/classfile/descriptor.h"
#include "runtime/classfile/reader.h"

namespace tosca::classfile {

using Kind = WordType::Kind;

TypeSystem::TypeSystem(const ClassFile& file, VerifierEnvironment& environment)
    : pool_(file.pool),
      ownName_(file.name),
      environment_(environment),
      poolClasses_(pool_.size()),
      poolSignatures_(pool_.size()) {
  byName_.reserve(pool_.size() / 8);
  named("java/lang/Object");
  throwable_ = named("java/lang/Throwable");
  // A hidden class is named only by Class entries. In a descriptor, the same name means whatever its loader finds.
  std::string_view runTimeName = environment.nameOf(environment.currentClass());
  current_ = runTimeName == ownName_ ? named(ownName_) : addClass(runTimeName);
  ClassHandle ancestor = classOf(current_).loaded = environment.currentClass();
  while ((ancestor = environment.superclassOf(ancestor)) != nullptr) {
    classOf(named(environment.nameOf(ancestor))).namesSuperclass = true;
  }
}

WordType TypeSystem::addClass(std::string_view name) {
  size_t number = WordType::kFirstClass + classes_.size();
  if (number == WordType::kPayloadLimit) refuse(Error::Kind::kVerifyError, "Class names more than a million others");
  classes_.push_back({name});
  return {Kind::kObject, static_cast<uint32_t>(number)};
}

WordType TypeSystem::named(std::string_view className) {
  auto [entry, isNew] = byName_.try_emplace(className);
  if (isNew) entry->second = addClass(className);
  return entry->second;
}

WordType TypeSystem::ofDescriptor(std::string_view descriptor) {
  auto dimensions = static_cast<uint32_t>(descriptor.find_first_not_of('['));
  std::string_view element = descriptor.substr(dimensions);
  Type type = typeFromDescriptor(element[0]);
  if (type == Type::kReference) return named(classNameOf(element)).withDimensions(dimensions);
  if (type == Type::kVoid) return Kind::kTop;
  return dimensions == 0 ? WordType::of(type) : WordType::arrayOf(type, dimensions);
}

WordType TypeSystem::classAt(uint32_t poolIndex) {
  uint16_t text = pool_.first(poolIndex);
  if (poolClasses_[text] == Kind::kTop) {
    std::string_view name = pool_.utf8(text);
    if (name == ownName_) return poolClasses_[text] = current_;
    poolClasses_[text] = name[0] == '[' ? ofDescriptor(name) : named(name);
  }
  return poolClasses_[text];
}

const TypeSystem::Signature& TypeSystem::signatureAt(uint32_t poolIndex) {
  if (poolSignatures_[poolIndex] != nullptr) return *poolSignatures_[poolIndex];
  auto* signature = arena_.make<Signature>();
  std::string_view text = pool_.utf8(poolIndex);
  if (text[0] == '(') {
    MethodDescriptor descriptor(text);
    std::span<WordType> parameters = arena_.makeArray<WordType>(descriptor.parameterCount());
    size_t count = 0;
    for (Parameter parameter : descriptor) {
      parameters[count++] = ofDescriptor(parameter.descriptor);
      signature->parameterWords += wordsOf(parameter.type);
    }
    signature->parameters = parameters;
    text = descriptor.returnDescriptor();
  }
  signature->result = ofDescriptor(text);
  poolSignatures_[poolIndex] = signature;
  return *signature;
}

TypeSystem::ClassHandle TypeSystem::load(WordType type) {
  Class& entry = classOf(type);
  if (entry.loaded == nullptr) entry.loaded = environment_.load(entry.name);
  if (entry.loaded == nullptr) refuse(Error::Kind::kEnvironmentFailed, "{}", entry.name);
  return entry.loaded;
}

bool TypeSystem::isSubclass(ClassHandle candidate, ClassHandle ancestor) {
  while (candidate != nullptr && candidate != ancestor) candidate = environment_.superclassOf(candidate);
  return candidate != nullptr;
}

// Every class counts as implementing every interface. That is checked when the code runs.
bool TypeSystem::isProperlyAssignable(WordType from, WordType to) {
  if (to.kind() != Kind::kObject) return false;
  if (from.kind() != Kind::kObject) return from == Kind::kNull;
  if (to.payload() < WordType::kFirstClass || from.referenceDimensions() < to.dimensions()) return false;
  if (to.payload() == kObject.payload()) return true;
  if (from.dimensions() > to.dimensions()) {
    return classOf(to).name == "java/lang/Cloneable" || classOf(to).name == "java/io/Serializable";
  }
  ClassHandle target = load(to);
  return environment_.isInterface(target) || isSubclass(load(from), target);
}

WordType TypeSystem::merge(WordType first, WordType second) {
  if (first == second) return first;
  if (!first.isInitializedReference() || !second.isInitializedReference()) return Kind::kTop;
  if (first == Kind::kNull) return second;
  if (second == Kind::kNull) return first;
  uint32_t dimensions = std::min(first.referenceDimensions(), second.referenceDimensions());
  bool areBothClasses = first.dimensions() == dimensions && second.dimensions() == dimensions;
  return (areBothClasses ? commonSuperclass(first, second) : kObject).withDimensions(dimensions);
}

WordType TypeSystem::commonSuperclass(WordType first, WordType second) {
  for (WordType type : {first, second}) {
    if (type.payload() == kObject.payload()) return kObject;
  }
  for (WordType type : {first, second}) {
    if (environment_.isInterface(load(type))) return kObject;
  }
  ClassHandle common = load(first);
  while (!isSubclass(load(second), common)) common = environment_.superclassOf(common);
  if (environment_.superclassOf(common) == nullptr) return kObject;
  if (common == load(first)) return first;
  if (common == load(second)) return second;
  auto [entry, isNew] = byHandle_.try_emplace(common);
  if (isNew) {
    entry->second = addClass(environment_.nameOf(common));
    classOf(entry->second).loaded = common;
  }
  return entry->second;
}

bool TypeSystem::passesProtectedCheck(uint32_t memberIndex, WordType receiver) {
  if (receiver == current_ || receiver == Kind::kNull) return true;
  WordType holder = classAt(pool_.first(memberIndex));
  if (holder.isArray() || !classOf(holder).namesSuperclass) return true;
  MemberRef member = pool_.member(memberIndex);
  ClassHandle loaded = load(holder);
  if (!environment_.isProtectedInOtherPackage(loaded, member.name, member.descriptor)) return true;
  if (!isSubclass(load(current_), loaded)) return true;
  if (receiver.isArray()) return holder == kObject && member.name == "clone";  // public in arrays
  return receiver != kObject && isAssignable(receiver, current_);
}

std::string TypeSystem::toString(WordType type) const {
  switch (type.kind()) {
    case Kind::kTop: return "top";
    case Kind::kInt: return "integer";
    case Kind::kFloat: return "float";
    case Kind::kLong: return "long";
    case Kind::kDouble: return "double";
    case Kind::kSecondWord: return "half of a long or double";
    case Kind::kReturnAddress: return "returnAddress";
    case Kind::kUninitializedThis: return "uninitializedThis";
    case Kind::kUninitialized: return fmt::format("uninitialized {}", type.payload());
    case Kind::kNull: return "null";
    default: break;
  }
  std::string brackets(type.dimensions(), '[');
  if (type.payload() < WordType::kFirstClass) {
    return fmt::format("'{}{}'", brackets, descriptorOf(static_cast<Type>(type.payload())));
  }
  std::string_view name = classes_[type.payload() - WordType::kFirstClass].name;
  return type.isArray() ? fmt::format("'{}L{};'", brackets, name) : fmt::format("'{}'", name);
}

}  // namespace tosca::classfile
