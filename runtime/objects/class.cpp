#include "runtime/objects/class.h"

#include <algorithm>
#include <bit>

#include "runtime/base/saved.h"
#include "runtime/objects/method.h"

namespace tosca {

TOSCA_SAVED uint32_t mirrorClassOffset = 0;

[[gnu::target("popcnt")]] bool Class::hasSecondarySupertype(const Class* other) const {
  uint64_t bit = uint64_t{1} << other->secondaryBit;
  if ((secondaryBits & bit) == 0) return false;
  Low<Class>* entry = static_cast<Low<Class>*>(secondarySupertypes) + std::popcount(secondaryBits & (bit - 1));
  while (*entry != nullptr && *entry != other) entry++;
  return *entry != nullptr;
}

Class* Class::innermostElement() const {
  auto* element = const_cast<Class*>(this);
  while (element->component != nullptr) element = element->component;
  return element;
}

Field* Class::findDeclaredField(std::string_view fieldName, std::string_view descriptor) const {
  if (file == nullptr) return nullptr;
  for (const classfile::FieldInfo& info : file->fields) {
    if (info.name == fieldName && (descriptor.empty() || info.descriptor == descriptor)) {
      return &fields[&info - file->fields.data()];
    }
  }
  return nullptr;
}

Method* Class::findDeclaredMethod(std::string_view methodName, std::string_view descriptor) const {
  if (!descriptor.empty()) return findDeclaredMethod(selectorOf(methodName, descriptor), methodName, descriptor);
  auto found = std::ranges::find(methods, methodName, &Method::name);
  return found != methods.end() ? &*found : nullptr;
}

Method* Class::findDeclaredMethod(uint32_t selector, std::string_view methodName, std::string_view descriptor) const {
  if (methodTable.empty()) return nullptr;
  for (uint32_t position = selector;; position++) {
    uint16_t entry = methodTable[position & (methodTable.size() - 1)];
    if (entry == 0) return nullptr;
    Method& method = methods[entry - 1];
    if (method.selector == selector && method.name() == methodName && method.descriptor() == descriptor) return &method;
  }
}

std::string withDots(std::string_view internalName) {
  std::string name(internalName);
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string Class::externalName() const {
  std::string external = withDots(name);
  if (innermostElement()->isHidden) external[external.rfind('+')] = '/';
  return external;
}

const char* Class::kindName() const {
  if (isInterface()) return "interface";
  return isAbstract() ? "abstract class" : "class";
}

uint16_t Class::modifiers() const {
  if (file == nullptr) return flags;
  if (uint16_t known = knownModifiers.load(std::memory_order_relaxed)) return known & ~classfile::kAccModule;
  uint16_t result = flags;
  for (const classfile::InnerClass& inner : file->innerClasses()) {
    if (inner.innerClassIndex != 0 && file->pool.className(inner.innerClassIndex) == file->name) {
      result = inner.flags;
      break;
    }
  }
  result &= ~(classfile::kAccSuper | classfile::kAccModule);
  knownModifiers.store(result | classfile::kAccModule, std::memory_order_relaxed);
  return result;
}

}  // namespace tosca
