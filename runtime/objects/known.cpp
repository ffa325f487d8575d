#include "runtime/objects/known.h"

#include <fmt/core.h>

#include "runtime/base/fatal.h"
#include "runtime/base/saved.h"
#include "runtime/objects/loader.h"

namespace tosca {
namespace {

TOSCA_SAVED Class* primitiveClasses[static_cast<int>(Type::kVoid) + 1]{};

}  // namespace

TOSCA_SAVED CoreClasses core{};

void setPrimitiveClass(Class* type) { primitiveClasses[static_cast<int>(type->primitiveType)] = type; }
Class* primitiveClass(Type type) { return primitiveClasses[static_cast<int>(type)]; }
Class* primitiveArrayClass(Type type) { return primitiveClass(type)->arrayClass; }

const Field* findKnownField(const char* className, const char* fieldName) {
  Class* named = Loader::boot()->findClass(className);
  if (named == nullptr) fatal(fmt::format("The VM needs {}.{} before its class is loaded", className, fieldName));
  std::string_view name = fieldName;
  for (Class* type = named; type != nullptr; type = type->super) {
    for (const Field& field : type->fields) {
      if (field.name() == name) return &field;
    }
  }
  fatal(fmt::format("This JDK has no field {}.{}", className, fieldName));
}

}  // namespace tosca
