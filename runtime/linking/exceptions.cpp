// Making exceptions. unwinding.cpp finds who catches them.
#include "runtime/linking/exceptions.h"

#include <fmt/core.h>

#include "runtime/base/fatal.h"
#include "runtime/base/flags.h"
#include "runtime/linking/backtrace.h"
#include "runtime/linking/calls.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/throwables.h"
#include "runtime/memory/allocation.h"
#include "runtime/memory/global_roots.h"
#include "runtime/memory/strings.h"
#include "runtime/objects/known.h"
#include "runtime/threads/guard_zone.h"
#include "runtime/threads/thread_details.h"

namespace tosca {
namespace {

constexpr const char* kNullPointer = "java/lang/NullPointerException";
constinit KnownClass nullPointerClass{kNullPointer};
constinit KnownClass stackOverflowClass{"java/lang/StackOverflowError"};
constinit KnownClass outOfMemoryClass{"java/lang/OutOfMemoryError"};
constinit KnownField<int32_t> extendedMessageState{kNullPointer, "extendedMessageState"};
constexpr int32_t kExtendedMessageOnDemand = 1;

// In the order of Exhausted.
constexpr const char* kOutOfMemoryMessages[] = {"Java heap space", "Metaspace", "Requested array size exceeds VM limit",
                                                "Out of space in CodeCache"};
// Thrown when a new error does not fit. Their null fields make Throwable refuse a cause, a trace or suppressed errors.
Object** sharedOutOfMemory[std::size(kOutOfMemoryMessages)];

Class* initializeBootClass(Thread* thread, const char* className) {
  Class* type = findBootClass(thread, className);
  if (type == nullptr && !thread->hasException()) fatal(fmt::format("the JDK has no class {}", className));
  return type != nullptr && initializeClass(thread, type) ? type : nullptr;
}

// A trace that does not fit in the heap is left out.
void recordTrace(Thread* thread, const Handle<>& throwable, const JavaWalker& frames, bool raisedByVm) {
  if (!flags::StackTraceInThrowable) return;
  Object* backtrace = captureBacktrace(thread, frames, flags::MaxJavaStackTraceDepth, raisedByVm);
  if (backtrace == nullptr) thread->pendingException = nullptr;
  throwables::setBacktrace(throwable, backtrace);
}

// `type` is null if getting it has failed.
Object* makeWithoutConstructor(Thread* thread, Class* type, Object* message) {
  if (type == nullptr) return nullptr;
  const Handle<> text(thread, message);
  const Handle<> throwable(thread, allocateInstance(thread, type));
  if (throwable == nullptr) return nullptr;
  throwables::initialize(throwable, text);
  recordTrace(thread, throwable, JavaWalker(thread), true);
  return throwable;
}

std::nullptr_t raise(Thread* thread, Object* throwable) {
  if (throwable != nullptr) thread->pendingException = throwable;
  return nullptr;
}

void raiseOutOfMemory(Thread* thread, Exhausted what) {
  const char* message = kOutOfMemoryMessages[static_cast<size_t>(what)];
  Object** shared = sharedOutOfMemory[static_cast<size_t>(what)];
  thread->pendingException = nullptr;
  onOutOfMemory(thread, message);
  // If it is the heap that is full, collecting has just failed.
  const bool couldCollect = std::exchange(thread->details->mayCollect, what != Exhausted::kHeap);
  Object* fresh = makeWithoutConstructor(thread, classOf(*shared), throwables::message(*shared));
  thread->details->mayCollect = couldCollect;
  thread->pendingException = fresh != nullptr ? fresh : *shared;
}

}  // namespace

void (*onOutOfMemory)(Thread* thread, const char* message) = [](Thread* /*thread*/, const char* /*message*/) {};

std::nullptr_t throwNew(Thread* thread, const char* className, std::string_view message, Object* cause) {
  const Handle<> reason(thread, cause);
  thread->pendingException = nullptr;
  Class* type = initializeBootClass(thread, className);
  if (type == nullptr) return nullptr;
  const Handle<> text(thread, message.empty() ? nullptr : newString(thread, message));
  if (thread->hasException()) return nullptr;
  const Handle<> throwable(thread, allocateInstance(thread, type));
  if (throwable == nullptr) return nullptr;

  const auto constructWith = [&](std::string_view descriptor, std::initializer_list<Value> arguments) {
    Method* constructor = type->findDeclaredMethod("<init>", descriptor);
    if (constructor != nullptr) callMethod(thread, constructor, arguments);
    return constructor != nullptr;
  };
  // The first form is that of InvocationTargetException, which keeps its cause in a field of its own.
  if (!constructWith("(Ljava/lang/Throwable;Ljava/lang/String;)V", {throwable.get(), reason.get(), text.get()})) {
    if (!constructWith("(Ljava/lang/String;)V", {throwable.get(), text.get()}) &&
        !constructWith("()V", {throwable.get()})) {
      fatal(fmt::format("{} has no constructor that the VM can use", className));
    }
    if (reason != nullptr) throwables::setCause(throwable, reason);
  }
  return thread->hasException() ? nullptr : raise(thread, throwable);
}

std::nullptr_t throwStackOverflow(Thread* thread) {
  thread->pendingException = nullptr;
  return raise(thread, makeWithoutConstructor(thread, stackOverflowClass.initialize(thread), nullptr));
}

std::nullptr_t throwNullPointer(Thread* thread) {
  thread->pendingException = nullptr;
  Object* exception = makeWithoutConstructor(thread, nullPointerClass.initialize(thread), nullptr);
  if (exception != nullptr) extendedMessageState.set(exception, kExtendedMessageOnDemand);
  return raise(thread, exception);
}

std::nullptr_t throwWithoutConstructor(Thread* thread, const char* className, std::string_view message) {
  thread->pendingException = nullptr;
  Class* type = initializeBootClass(thread, className);
  Object* text = type != nullptr && !message.empty() ? newString(thread, message) : nullptr;
  return thread->hasException() ? nullptr : raise(thread, makeWithoutConstructor(thread, type, text));
}

std::nullptr_t throwIllegalArgument(Thread* thread, std::string_view message) {
  return throwNew(thread, "java/lang/IllegalArgumentException", message);
}

bool pendingIs(const Thread* thread, const char* className) {
  if (!thread->hasException()) return false;
  const Class* type = Loader::boot()->findClass(className);
  return type != nullptr && isInstance(thread->pendingException, type);
}

bool prepareExceptions(Thread* thread) {
  for (KnownClass* type : {&nullPointerClass, &stackOverflowClass, &outOfMemoryClass}) {
    if (type->initialize(thread) == nullptr) return false;
  }
  for (size_t index = 0; index < std::size(kOutOfMemoryMessages); index++) {
    const Handle<> message(thread, newString(thread, kOutOfMemoryMessages[index]));
    Object* error = message != nullptr ? allocateInstance(thread, outOfMemoryClass.peek()) : nullptr;
    if (error == nullptr) return false;
    throwables::setMessage(error, message);
    sharedOutOfMemory[index] = newGlobalRoot(error);
  }
  throwOutOfMemory = raiseOutOfMemory;
  return true;
}

void fillInStackTrace(Thread* thread, Object* throwable) {
  const Class* type = classOf(throwable);
  JavaWalker frames(thread);
  for (const std::string_view name : {"fillInStackTrace", "<init>"}) {
    while (!frames.done() && frames.method()->name() == name && type->isSubtypeOf(frames.method()->holder)) {
      frames.next();
    }
  }
  recordTrace(thread, Handle<>(thread, throwable), frames, false);
}

void closeReservedZone(Thread* thread) {
  closeUpperGuard(thread);
  throwWithoutConstructor(thread, "java/lang/StackOverflowError",
                          "Delayed StackOverflowError due to ReservedStackAccess annotated method");
}

}  // namespace tosca
