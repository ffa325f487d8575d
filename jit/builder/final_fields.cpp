#include "jit/builder/final_fields.h"

#include <unordered_map>
#include <unordered_set>

#include "runtime/classfile/instruction.h"
#include "runtime/objects/loader.h"
#include "runtime/objects/method.h"

namespace tosca::jit {

using classfile::Opcode;

namespace {

constexpr uint16_t kFirstVersionWithStrictFinals = 53;

using Names = std::unordered_set<std::string_view>;

std::unordered_map<const Class*, Names>& lateWrites() {
  static auto* const table = new std::unordered_map<const Class*, Names>;
  return *table;
}

Names fieldsWrittenOutsideInitializers(const Class* type) {
  Names names;
  for (const Method& method : type->methods) {
    if (method.kind != MethodKind::kBytecode) continue;
    const classfile::Code code = method.code();
    for (classfile::Instruction instruction : classfile::Instructions(code)) {
      Opcode opcode = instruction.opcode();
      if ((opcode == Opcode::kPutstatic && method.name() != "<clinit>") ||
          (opcode == Opcode::kPutfield && method.name() != "<init>")) {
        names.insert(type->file->pool.member(instruction.poolIndex()).name);
      }
    }
  }
  return names;
}

// An old class file may write its own final fields from any method, and some compilers made use of that.
bool isWrittenLate(const Field* field) {
  const Class* holder = field->holder;
  if (holder->file->majorVersion >= kFirstVersionWithStrictFinals) return false;
  if (holder->state == ClassState::kLoaded) return true;  // its code has not been verified
  auto [entry, isNew] = lateWrites().try_emplace(holder);
  if (isNew) entry->second = fieldsWrittenOutsideInitializers(holder);
  return entry->second.contains(field->name());
}

// Reflection can write most final instance fields. It cannot write these, or the JDK promises that it does not.
bool isSafeFromReflection(const Field* field) {
  const Class* holder = field->holder;
  if (field->isStatic()) return !isBootClass(holder, "java/lang/System");  // which sets its streams natively
  if (holder->isHidden || (holder->super != nullptr && isBootClass(holder->super, "java/lang/Record"))) return true;
  if (holder->loader != Loader::boot() || isBootClass(holder, "java/lang/invoke/CallSite")) return false;
  std::string_view package = holder->name.substr(0, holder->name.rfind('/'));
  return package == "java/lang" || package == "java/lang/invoke" || package == "sun/invoke" ||
         (package == "java/util/concurrent/atomic" && holder->name.find("FieldUpdater$") != std::string_view::npos);
}

}  // namespace

bool isBootClass(const Class* type, std::string_view name) {
  return type->name == name && type->loader == Loader::boot();
}

bool isTrustedFinal(const Field* field) {
  return field->isFinal() && isSafeFromReflection(field) && !isWrittenLate(field);
}

void forgetFinalsOfUnloadingClasses() {
  std::erase_if(lateWrites(), [](const auto& entry) { return entry.first->loader->isUnloading(); });
}

}  // namespace tosca::jit
