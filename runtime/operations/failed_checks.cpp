// The exceptions that bytecodes throw when a check fails.
#include "runtime/operations/failed_checks.h"

#include <fmt/core.h>

#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/throwables.h"
#include "runtime/exceptions/tracing.h"
#include "runtime/linking/selection.h"
#include "runtime/memory/strings.h"
#include "runtime/modules/modules.h"
#include "runtime/objects/known.h"
#include "runtime/operations/operations.h"

namespace tosca::operations {

namespace {

const library::ClassRow& rowOf(Check check) {
  switch (check) {
    case Check::kDivisor: return library::kArithmeticException;
    case Check::kIndex: return library::kArrayIndexOutOfBoundsException;
    case Check::kCast: return library::kClassCastException;
    case Check::kStore: return library::kArrayStoreException;
    default: return library::kNullPointerException;
  }
}

std::string messageOf(Check check, const CheckedValues& values) {
  switch (check) {
    case Check::kDivisor: return "/ by zero";
    case Check::kIndex: return fmt::format("Index {} out of bounds for length {}", values.first, values.second);
    case Check::kCast: {
      const Class* type = classFromMirror(values.subject);
      const Class* target = fromLowAddress<Class>(values.first);
      return fmt::format("class {} cannot be cast to class {} ({})", type->externalName(), target->externalName(),
                         describePlaces(type, target));
    }
    case Check::kStore: return classFromMirror(values.subject)->externalName();
    default: return {};
  }
}

void throwFailure(Thread* thread, Check check, const CheckedValues& values) {
  throwWithoutConstructor(thread, rowOf(check), messageOf(check, values));
}

}  // namespace

Class* exceptionClassOf(Check check) {
  Class* type = loadedClass(rowOf(check));
  return type != nullptr && type->isInitialized() ? type : nullptr;
}

bool describeFailure(Thread* thread, Object* blank, Check check, const CheckedValues& values,
                     const TracedFrames& frames) {
  const Handle<> exception(thread, blank);
  Object* message = nullptr;
  if (check == Check::kNull) {
    throwables::leaveMessageToDemand(exception);
  } else {
    message = newString(thread, messageOf(check, values));
    if (message == nullptr) return false;
  }
  initializeRaised(thread, exception, message, frames);
  return true;
}

void throwDivisionByZero(Thread* thread) { throwFailure(thread, Check::kDivisor, {}); }

void throwIndexOutOfBounds(Thread* thread, int32_t index, int32_t length) {
  throwFailure(thread, Check::kIndex, {nullptr, index, length});
}

void throwClassCast(Thread* thread, Object* object, Class* target) {
  throwFailure(thread, Check::kCast, {classOf(object)->mirror(), static_cast<int32_t>(lowAddress(target))});
}

void throwArrayStore(Thread* thread, Object* value) { throwFailure(thread, Check::kStore, {classOf(value)->mirror()}); }

void throwNotImplementor(Thread* thread, Object* receiver, Class* interface) {
  throwUnimplementedInterface(thread, classOf(receiver), interface);
}

void throwUnsafeAccess(Thread* thread) {
  throwNew(thread, library::kInternalError, "a fault occurred in an unsafe memory access operation");
}

void throwUncallable(Thread* thread, Method* method, Object* receiver) {
  Class* type = receiver != nullptr ? classOf(receiver) : static_cast<Class*>(method->holder);
  throwAbstractMethod(thread, type, method, nullptr);
}

}  // namespace tosca::operations
