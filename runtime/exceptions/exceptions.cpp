// Making exceptions. unwinding.cpp finds who catches them.
#include "runtime/exceptions/exceptions.h"

#include <fmt/core.h>

#include "runtime/base/fatal.h"
#include "runtime/calls/calls.h"
#include "runtime/exceptions/throwables.h"
#include "runtime/exceptions/tracing.h"
#include "runtime/interfaces/observer.h"
#include "runtime/library/core.h"
#include "runtime/memory/allocation.h"
#include "runtime/memory/strings.h"
#include "runtime/objects/known.h"
#include "runtime/objects/loader.h"
#include "runtime/threads/guard_zone.h"

namespace tosca {
namespace {

std::nullptr_t raise(Thread* thread, Object* throwable) {
  if (throwable != nullptr) thread->pendingException = throwable;
  return nullptr;
}

}  // namespace

Object* makeWithoutConstructor(Thread* thread, Class* type, Object* message) {
  if (type == nullptr) return nullptr;
  const Handle<> text(thread, message);
  const Handle<> throwable(thread, allocateInstance(thread, type));
  if (throwable == nullptr) return nullptr;
  initializeRaised(thread, throwable, text, framesOfTrace(thread));
  return throwable;
}

std::nullptr_t throwNew(Thread* thread, const library::ClassRow& type, std::string_view message, Object* cause) {
  const Handle<> reason(thread, cause);
  thread->pendingException = nullptr;
  Class* initialized = initializedClass(thread, type);
  return initialized != nullptr ? throwNew(thread, initialized, message, reason) : nullptr;
}

std::nullptr_t throwNew(Thread* thread, Class* type, std::string_view message, Object* cause) {
  const Handle<> reason(thread, cause);
  thread->pendingException = nullptr;
  const Handle<> text(thread, message.empty() ? nullptr : newString(thread, message));
  if (thread->hasException()) return nullptr;
  const Handle<> throwable(thread, allocateInstance(thread, type));
  if (throwable == nullptr) return nullptr;

  const auto constructWith = [&](std::string_view descriptor, std::initializer_list<Value> arguments) {
    Method* constructor = type->findDeclaredMethod("<init>", descriptor);
    if (constructor != nullptr) callMethod(thread, constructor, arguments);
    return constructor != nullptr;
  };
  if (!constructWith(library::kWithCauseAndMessage, {throwable.get(), reason.get(), text.get()})) {
    if (!constructWith(library::kWithMessage, {throwable.get(), text.get()}) &&
        !constructWith(library::kWithNothing, {throwable.get()})) {
      fatal(fmt::format("{} has no constructor that the VM can use", type->name));
    }
    if (reason != nullptr) throwables::setCause(throwable, reason);
  }
  return thread->hasException() ? nullptr : raise(thread, throwable);
}

std::nullptr_t throwStackOverflow(Thread* thread) {
  for (Observer* observer : observers()) observer->stackOverflowed(thread);
  thread->pendingException = nullptr;
  return raise(thread, makeWithoutConstructor(thread, initializedClass(thread, library::kStackOverflowError), nullptr));
}

std::nullptr_t throwNullPointer(Thread* thread) {
  thread->pendingException = nullptr;
  Object* exception = makeWithoutConstructor(thread, initializedClass(thread, library::kNullPointerException), nullptr);
  if (exception != nullptr) throwables::leaveMessageToDemand(exception);
  return raise(thread, exception);
}

std::nullptr_t throwWithoutConstructor(Thread* thread, const library::ClassRow& type, std::string_view message) {
  thread->pendingException = nullptr;
  Class* initialized = initializedClass(thread, type);
  Object* text = initialized != nullptr && !message.empty() ? newString(thread, message) : nullptr;
  return thread->hasException() ? nullptr : raise(thread, makeWithoutConstructor(thread, initialized, text));
}

std::nullptr_t throwIllegalArgument(Thread* thread, std::string_view message) {
  return throwNew(thread, library::kIllegalArgumentException, message);
}

bool pendingIs(const Thread* thread, const library::ClassRow& type) {
  if (!thread->hasException()) return false;
  const Class* loaded = loadedClass(type);
  return loaded != nullptr && isInstance(thread->pendingException, loaded);
}

bool prepareExceptions(Thread* thread) {
  return initializedClass(thread, library::kNullPointerException) != nullptr &&
         initializedClass(thread, library::kStackOverflowError) != nullptr;
}

void fillInStackTrace(Thread* thread, Object* throwable) { fillInStackTrace(thread, throwable, framesOfTrace(thread)); }

void closeReservedZone(Thread* thread) {
  for (Observer* observer : observers()) observer->stackOverflowed(thread);
  closeUpperGuard(thread);
  throwWithoutConstructor(thread, library::kStackOverflowError,
                          "Delayed StackOverflowError due to ReservedStackAccess annotated method");
}

}  // namespace tosca
