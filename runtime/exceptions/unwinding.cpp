#include "runtime/exceptions/unwinding.h"

#include <fmt/core.h>

#include <cassert>

#include "runtime/base/fatal.h"
#include "runtime/base/log.h"
#include "runtime/classfile/instruction.h"
#include "runtime/exceptions/catch_types.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/throwables.h"
#include "runtime/interfaces/java_services.h"
#include "runtime/objects/access.h"
#include "runtime/threads/guard_zone.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/stack_walk.h"

namespace tosca {
namespace {

bool catches(Thread* thread, ClassVersion* from, uint16_t catchTypeIndex) {
  const CatchMatch match = matchByName(classOf(thread->pendingException), from, catchTypeIndex);
  if (match != CatchMatch::kUndecided) return match == CatchMatch::kYes;

  const Handle<> exception(thread, thread->takeException());
  Class* catchType = javaServices().resolveClass(thread, from, catchTypeIndex);
  if (catchType == nullptr) return false;  // the linkage error is thrown in its place
  thread->pendingException = exception;
  return isInstance(exception, catchType);
}

[[gnu::noinline]] void traceThrow(Thread* thread) {
  Object* exception = thread->pendingException;
  Object* message = throwables::message(exception);
  std::string text =
      fmt::format("Exception <a '{}'{}>", classOf(exception)->name, message != nullptr ? ": " + toUtf8(message) : "");
  if (const JavaWalker top(thread); !top.done()) {
    text += fmt::format(" thrown in method <{}> at bci {}", top.method()->externalName(), top.bci());
  }
  logLine(Log::kExceptions, text);
}

}  // namespace

int findHandler(Thread* thread, Method* method, int32_t bci) {
  assert(thread->hasException());
  const std::span<const classfile::ExceptionHandler> handlers = method->code().handlers;
  for (size_t index = 0; index < handlers.size(); index++) {
    const classfile::ExceptionHandler& handler = handlers[index];
    if (handler.covers(bci) &&
        (handler.catchTypeIndex == 0 || catches(thread, method->version, handler.catchTypeIndex))) {
      return static_cast<int>(index);
    }
  }
  return -1;
}

void checkLocksOfAbandonedFrame(Thread* thread, const Frame& frame, const Method* method) {
  const uint32_t held = countFrameLocks(thread, frame.fp());
  if (method->kind != MethodKind::kBytecode || held == (method->isSynchronized() ? 1 : 0)) return;
  if (held == 0) {  // which is right while a method is entered, and once it has begun to return
    Activation activation;
    frame.code->activationAt(frame, 0, activation);
    if (activation.bci == 0 || isReturn(classfile::Instruction(method->code(), activation.bci).opcode())) return;
  }
  throwWithoutConstructor(thread, library::kIllegalMonitorStateException);
}

void unwind(Thread* thread) {
  assert(thread->hasException());
  if (isLogging(Log::kExceptions)) traceThrow(thread);
  for (FrameWalker frames(thread); !frames.done(); frames.next()) {
    const Frame& frame = frames.frame();
    thread->exitFrame = frame.callee;  // to a collection or a new exception, the frames passed so far are gone
    if (frame.code->catchException(thread, frame)) return;

    releaseFrameLocks(thread, frame.fp(), 0);
    if (thread->anchor != nullptr && frame.fp() == &thread->anchor->link) thread->anchor = thread->anchor->outer;
    if (reinterpret_cast<uintptr_t>(frame.fp()) >= thread->reservedFrame) closeUpperGuard(thread);
  }
  fatal("an exception passed the outermost entry frame");
}

}  // namespace tosca
