#include "runtime/jdk/reflection.h"

#include "runtime/linking/calls.h"
#include "runtime/linking/exceptions.h"
#include "runtime/linking/loading.h"
#include "runtime/memory/allocation.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"

namespace tosca {

namespace {

// The access flags that the specification defines for each.
constexpr int32_t kMethodModifiers = 0x1DFF;
constexpr int32_t kFieldModifiers = 0x50DF;

// A type widens to those of a higher rank, except that nothing widens to a char.
int wideningRank(Type type) {
  switch (type) {
    case Type::kByte: return 1;
    case Type::kShort:
    case Type::kChar: return 2;
    case Type::kInt: return 3;
    case Type::kLong: return 4;
    case Type::kFloat: return 5;
    case Type::kDouble: return 6;
    default: return 0;
  }
}

}  // namespace

bool isTrustedFinal(const Field* field) {
  return field->isFinal() && (field->isStatic() || field->holder->isHidden || isRecord(field->holder));
}

bool isRecord(const Class* type) {
  return type->isFinal() && type->super != nullptr && type->super->name == "java/lang/Record" && type->file->isRecord();
}

int32_t modifiersOf(const Method* method) { return method->info->flags & kMethodModifiers; }
int32_t modifiersOf(const Field* field) { return field->info->flags & kFieldModifiers; }

bool widen(Type from, Type to, Value& value) {
  if (from == to) return true;
  if (to == Type::kChar || wideningRank(from) == 0 || wideningRank(from) >= wideningRank(to)) return false;
  int64_t integer = from == Type::kLong ? value.asLong() : value.asInt();
  if (to == Type::kLong) value = integer;
  if (to == Type::kFloat) value = static_cast<float>(integer);
  if (to == Type::kDouble) value = from == Type::kFloat ? double{value.asFloat()} : static_cast<double>(integer);
  return true;
}

bool unboxAs(Thread* thread, Object* object, Type type, Value& value) {
  if (object != nullptr && widen(unbox(object, value), type, value)) return true;
  throwNew(thread, "java/lang/IllegalArgumentException", object != nullptr ? "argument type mismatch" : "");
  return false;
}

Array* makeArray(Thread* thread, Class* elementClass, size_t count, FunctionRef<Object*(size_t index)> element) {
  Class* arrayClass = arrayClassOf(thread, elementClass);
  if (arrayClass == nullptr) return nullptr;
  Handle<Array> array(thread, allocateArray(thread, arrayClass, static_cast<int32_t>(count)));
  if (array == nullptr) return nullptr;
  for (size_t i = 0; i < count; i++) {
    Object* value = element(i);
    if (thread->hasException()) return nullptr;
    setElement(array, i, value);
  }
  return array;
}

Array* makeClassArray(Thread* thread, std::span<Class* const> classes) {
  return makeArray(thread, core.mirror, classes.size(), [&](size_t i) { return classes[i]->mirror(); });
}

Array* annotationBytes(Thread* thread, classfile::Bytes bytes) {
  return bytes.empty() ? nullptr : allocateBytes(thread, bytes);
}

}  // namespace tosca
