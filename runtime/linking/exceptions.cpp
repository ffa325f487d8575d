#include "runtime/linking/exceptions.h"

#include <fmt/core.h>
#include <unistd.h>

#include "runtime/base/fatal.h"
#include "runtime/base/flags.h"
#include "runtime/linking/backtrace.h"
#include "runtime/linking/calls.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/resolution.h"
#include "runtime/memory/allocation.h"
#include "runtime/memory/global_roots.h"
#include "runtime/memory/strings.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"
#include "runtime/threads/guard_zone.h"
#include "runtime/threads/log.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/thread_details.h"

namespace tosca {
namespace {

constexpr const char* kThrowable = "java/lang/Throwable";
constinit KnownField<Object*> throwableBacktrace{kThrowable, "backtrace"};
constinit KnownField<int32_t> throwableDepth{kThrowable, "depth"};
constinit KnownField<Object*> throwableMessage{kThrowable, "detailMessage"};
constinit KnownField<Object*> throwableCause{kThrowable, "cause"};
constinit KnownField<Object*> throwableStackTrace{kThrowable, "stackTrace"};
constinit KnownField<Object*> throwableSuppressed{kThrowable, "suppressedExceptions"};
constinit KnownField<Object*> unassignedStack{kThrowable, "UNASSIGNED_STACK"};
constinit KnownField<Object*> suppressedSentinel{kThrowable, "SUPPRESSED_SENTINEL"};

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
std::atomic<bool> heapWasDumped = false;

Class* initializeBootClass(Thread* thread, const char* className) {
  Class* type = findBootClass(thread, className);
  if (type == nullptr && !thread->hasException()) fatal(fmt::format("the JDK has no class {}", className));
  return type != nullptr && initializeClass(thread, type) ? type : nullptr;
}

// A trace that does not fit in the heap is left out.
void recordTrace(Thread* thread, const Handle<>& throwable, const JavaWalker& frames, bool raisedByVm) {
  Object* backtrace = captureBacktrace(thread, frames, flags::MaxJavaStackTraceDepth, raisedByVm);
  if (backtrace == nullptr) thread->pendingException = nullptr;
  throwableBacktrace.set(throwable, backtrace);
  throwableDepth.set(throwable, static_cast<int32_t>(entriesOf(backtrace).size()));
}

// Does what Throwable's constructor would. `type` is null if getting it has failed.
Object* makeWithoutConstructor(Thread* thread, Class* type, Object* message) {
  if (type == nullptr) return nullptr;
  const Handle<> text(thread, message);
  const Handle<> throwable(thread, allocateInstance(thread, type));
  if (throwable == nullptr) return nullptr;
  throwableMessage.set(throwable, text);
  throwableCause.set(throwable, throwable);
  throwableStackTrace.set(throwable, unassignedStack.get(core.throwable->mirror()));
  throwableSuppressed.set(throwable, suppressedSentinel.get(core.throwable->mirror()));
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
  if (flags::HeapDumpOnOutOfMemoryError && dumpHeapOnOutOfMemory != nullptr && !heapWasDumped.exchange(true)) {
    dumpHeapOnOutOfMemory(thread, message);
  }
  if (flags::ExitOnOutOfMemoryError) {
    printOutput(fmt::format("Terminating due to java.lang.OutOfMemoryError: {}\n", message));
    for (Observer* observer : observers()) observer->vmExiting();
    _exit(3);
  }
  // If it is the heap that is full, collecting has just failed.
  const bool couldCollect = std::exchange(thread->details->mayCollect, what != Exhausted::kHeap);
  Object* fresh = makeWithoutConstructor(thread, classOf(*shared), throwableMessage.get(*shared));
  thread->details->mayCollect = couldCollect;
  thread->pendingException = fresh != nullptr ? fresh : *shared;
}

// Decides without the loader's help where that is certain, since a loader needs stack, and the exception may be that
// there is none. Only the JDK can define a class in java.*.
bool catches(Thread* thread, Class* from, uint16_t catchTypeIndex) {
  const std::string_view name = from->file->pool.className(catchTypeIndex);
  Class* type = classOf(thread->pendingException);
  while (type != nullptr && type->file->name != name) type = type->super;
  if (type == nullptr) return false;
  if (type->isPublic() && name.starts_with("java/")) return true;

  const Handle<> exception(thread, thread->takeException());
  Class* catchType = resolveClass(thread, from, catchTypeIndex);
  if (catchType == nullptr) return false;  // the linkage error is thrown in its place
  thread->pendingException = exception;
  return isInstance(exception, catchType);
}

[[gnu::noinline]] void traceThrow(Thread* thread) {
  Object* exception = thread->pendingException;
  Object* message = throwableMessage.get(exception);
  std::string text =
      fmt::format("Exception <a '{}'{}>", classOf(exception)->name, message != nullptr ? ": " + toUtf8(message) : "");
  if (const JavaWalker top(thread); !top.done()) {
    text += fmt::format(" thrown in method <{}> at bci {}", top.method()->externalName(), top.bci());
  }
  logLine("info", "exceptions", text);
}

}  // namespace

void (*dumpHeapOnOutOfMemory)(Thread* thread, const char* message) = nullptr;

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
    if (reason != nullptr) throwableCause.set(throwable, reason);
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
    throwableMessage.set(error, message);
    sharedOutOfMemory[index] = newGlobalRoot(error);
  }
  throwOutOfMemory = raiseOutOfMemory;
  return true;
}

void fillInStackTrace(Thread* thread, Object* throwable) {
  const Class* type = classOf(throwable);
  JavaWalker frames(thread);
  for (const std::string_view name : {"fillInStackTrace", "<init>"}) {
    while (!frames.done() && frames.method()->name() == name && type->isSubtypeOf(frames.method()->holder))
      frames.next();
  }
  recordTrace(thread, Handle<>(thread, throwable), frames, false);
}

Object* backtraceOf(Object* throwable) { return throwableBacktrace.get(throwable); }

int findHandler(Thread* thread, Method* method, int32_t bci) {
  const std::span<const classfile::ExceptionHandler> handlers = method->code().handlers;
  for (size_t index = 0; index < handlers.size(); index++) {
    const classfile::ExceptionHandler& handler = handlers[index];
    if (handler.covers(bci) &&
        (handler.catchTypeIndex == 0 || catches(thread, method->holder, handler.catchTypeIndex))) {
      return static_cast<int>(index);
    }
  }
  return -1;
}

void unwind(Thread* thread) {
  if (flags::TraceExceptions) traceThrow(thread);
  for (FrameWalker frames(thread); !frames.done(); frames.next()) {
    const Frame& frame = frames.frame();
    thread->exitFrame = frame.callee;  // to a collection or a new exception, the frames passed so far are gone
    if (frame.code->catchException(thread, frame)) return;

    const auto fp = reinterpret_cast<uintptr_t>(frame.fp());
    const LockRecord& newest = thread->lockTop[-1];
    if (newest.object != nullptr && newest.frame <= fp + LockRecord::kRecursive)
      releaseFrameLocks(thread, frame.fp(), 0);
    if (fp >= thread->reservedFrame) closeUpperGuard(thread);
  }
  fatal("an exception passed the outermost entry frame");
}

void closeReservedZone(Thread* thread) {
  closeUpperGuard(thread);
  throwWithoutConstructor(thread, "java/lang/StackOverflowError",
                          "Delayed StackOverflowError due to ReservedStackAccess annotated method");
}

}  // namespace tosca
