// What Java asks about its own stack: the traces of exceptions, and StackWalker.
#include <fmt/core.h>

#include <cstdarg>

#include "runtime/base/flags.h"
#include "runtime/calls/calls.h"
#include "runtime/classfile/null_message.h"
#include "runtime/continuations/freezing.h"
#include "runtime/exceptions/backtrace.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/throwables.h"
#include "runtime/library/invoke.h"
#include "runtime/library/redefinition.h"
#include "runtime/library/stack_traces.h"
#include "runtime/linking/method_handles.h"
#include "runtime/memory/allocation.h"
#include "runtime/memory/strings.h"
#include "runtime/natives/native_call.h"
#include "runtime/natives/native_entry.h"
#include "runtime/natives/vm_natives.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"
#include "runtime/reflection/member_names.h"
#include "runtime/reflection/reflection.h"
#include "runtime/reflection/stack_trace_elements.h"
#include "runtime/threads/chunk.h"
#include "runtime/threads/frame_locks.h"
#include "runtime/threads/thread_stack.h"

namespace tosca {
namespace {

using namespace library::StackStreamFactory;

bool belongsToWalker(const Class* type) {
  return type->isSubtypeOf(loadedClass(library::kAbstractStackWalker)) || isBootClass(type, library::kStackWalker);
}

Method* methodOfFrameInfo(Object* info) {
  if (!library::holds(library::kClassFrameInfo.versions))
    return targetOf(readField(library::StackFrameInfo::memberName, info));
  Object* resolved = readField(library::ClassFrameInfo::classOrMemberName, info);
  return fromLowAddress<Method>(readField(library::ResolvedMethodName::vmMethod, resolved));
}

void fillClassFrameInfo(Thread* thread, Object* frameInfo, Method* method, bool withMethod) {
  namespace rows = library::ClassFrameInfo;
  const Handle<> info(thread, frameInfo);
  int32_t flags = (readField(rows::flags, info) & ~rows::MEMBER_INFO_FLAGS) | modifiersOf(method);
  if (method->has(classfile::VmAnnotation::kCallerSensitive)) flags |= library::InvokeConstants::MN_CALLER_SENSITIVE;
  if (isHiddenFrame(method)) flags |= library::InvokeConstants::MN_HIDDEN_MEMBER;
  writeField(rows::flags, info, flags);
  writeField(rows::classOrMemberName, info, method->holder->mirror());
  if (!withMethod) return;
  Class* type = initializedClass(thread, library::kResolvedMethodName);
  Object* resolved = type != nullptr ? allocateInstance(thread, type) : nullptr;
  if (resolved == nullptr) return;
  writeField(library::ResolvedMethodName::vmholder, resolved, method->holder->mirror());
  writeField(library::ResolvedMethodName::vmMethod, resolved, lowAddress(method));
  writeField(rows::classOrMemberName, info, resolved);
}

// A StackFrameInfo cannot keep a later version of a class loaded. So it takes the line now, and then names the
// original.
void detachFromVersion(Thread* thread, Object* frameInfo, Method* original) {
  const Handle<> info(thread, frameInfo);
  if (!thread->hasException()) callMethod(thread, library::StackFrameInfo::toStackTraceElement, {frameInfo});
  if (!library::holds(library::kClassFrameInfo.versions)) {
    setTarget(readField(library::StackFrameInfo::memberName, info), original);
  } else if (Object* name = readField(library::ClassFrameInfo::classOrMemberName, info); classOf(name) != core.mirror) {
    writeField(library::ResolvedMethodName::vmMethod, name, lowAddress(original));
  }
}

// The last arguments of both calls that ask for frames, which differ between versions in what comes before them.
struct Batch {
  explicit Batch(va_list arguments)
      : end(va_arg(arguments, jint)), start(va_arg(arguments, jint)), buffer(va_arg(arguments, jobjectArray)) {
    if (!library::holds(library::kAsksForBatchEnds)) end += start;
  }

  int64_t end;
  int32_t start;
  jobjectArray buffer;
};

// A walk of the calling thread, or of continuations that are not running: one, and then each that it ran within.
struct Walk {
  void goOnIn(Object* continuation) {
    frozen.readContinuation(continuation);
    frames = JavaWalker(frozen.first(), frozen.last());
  }

  JavaWalker frames;
  FrozenCopy frozen = {};
};

// Up to the innermost continuation of that scope, if there is one.
JavaWalker framesInScope(const Thread* thread, const Object* scope) {
  const Anchor* anchor = anchorOfScope(thread, scope);
  return JavaWalker(thread->exitFrame, anchor != nullptr ? &anchor->link : nullptr);
}

// Of all that a LiveStackFrame can hold, the library itself reads only this, for -Djdk.tracePinnedThreads.
void fillMonitors(Thread* thread, Object* frameInfo, const JavaWalker& frames) {
  const Handle<> info(thread, frameInfo);
  const std::span held = FrameLocks::of(frames, ThreadStack(thread, ThreadStack::Part::kBoth).locks());
  Array* monitors = held.empty() ? nullptr : allocateArray(thread, core.objectArray, static_cast<int32_t>(held.size()));
  if (monitors == nullptr) return;
  for (int32_t index = 0; index < monitors->length; index++) setElement(monitors, index, held[index].object);
  writeField(library::LiveStackFrameInfo::monitors, info, monitors);
}

// Returns the index after the last frame.
int32_t fillBatch(Thread* thread, JavaWalker& frames, int32_t mode, const Batch& batch) {
  if (batch.end > unwrapArray(batch.buffer)->length) {
    throwIllegalArgument(thread, "not enough space in buffers");
    return batch.start;
  }
  static_assert(FILL_CLASS_REFS_ONLY == CLASS_INFO_ONLY);
  const bool withMethods = (mode & CLASS_INFO_ONLY) == 0;
  const bool showsHidden = (mode & (SHOW_HIDDEN_FRAMES | GET_CALLER_CLASS)) == SHOW_HIDDEN_FRAMES;
  int32_t index = batch.start;
  for (; index < batch.end && !frames.done() && !thread->hasException(); frames.next()) {
    Method* method = frames.method();
    if (!showsHidden && isHiddenFrame(method)) continue;
    Object* info = elementAt(unwrapArray(batch.buffer), index);
    if (withMethods) writeField(library::StackFrameInfo::bci, info, classFileBci(method, frames.bci()));
    if (library::holds(library::kClassFrameInfo.versions)) {
      fillClassFrameInfo(thread, info, method, withMethods);
    } else if (withMethods) {
      initializeMemberName(readField(library::StackFrameInfo::memberName, info), method);
    } else if ((mode & GET_CALLER_CLASS) != 0 && index == batch.start &&
               method->has(classfile::VmAnnotation::kCallerSensitive)) {
      throwNew(thread, library::kUnsupportedOperationException,
               fmt::format("StackWalker::getCallerClass called from @CallerSensitive '{}' method",
                           method->sourceSignature()));
    } else {
      setElement(unwrapArray(batch.buffer), index, method->holder->mirror());
    }
    if (withMethods && method != method->original()) {
      detachFromVersion(thread, elementAt(unwrapArray(batch.buffer), index), method->original());
    }
    if ((mode & FILL_LIVE_STACK_FRAMES) != 0 && !thread->hasException())
      fillMonitors(thread, elementAt(unwrapArray(batch.buffer), index), frames);
    index++;
  }
  return index;
}

}  // namespace

Value natives::fillTrace(Thread* thread, Arguments arguments) {
  fillInStackTrace(thread, arguments[0].asObject());
  return arguments[0];
}

TOSCA_EXPORT void JVM_FillInStackTrace(JNIEnv* env, jobject throwable) {
  NativeEntry thread(env);
  fillInStackTrace(thread, unwrap(throwable));
}

TOSCA_EXPORT void JVM_InitStackTraceElementArray(JNIEnv* env, jobjectArray elements, jobject source) {
  NativeEntry thread(env);
  const bool isBacktrace = library::holds(library::kPassesBacktraces);
  fillStackTraceElements(thread, unwrapArray(elements),
                         isBacktrace ? unwrap(source) : throwables::backtrace(unwrap(source)));
}

TOSCA_EXPORT void JVM_InitStackTraceElement(JNIEnv* env, jobject element, jobject frameInfo) {
  NativeEntry thread(env);
  Method* method = methodOfFrameInfo(unwrap(frameInfo));
  fillStackTraceElement(thread, unwrap(element), method, readField(library::StackFrameInfo::bci, unwrap(frameInfo)));
}

TOSCA_EXPORT void JVM_ExpandStackFrameInfo(JNIEnv* env, jobject frameInfo) {
  NativeEntry thread(env);
  const Method* method = methodOfFrameInfo(unwrap(frameInfo));
  auto fill = [&](const library::TypedFieldRow<Object*>& field, std::string_view text) {
    if (thread->hasException() || readField(field, unwrap(frameInfo)) != nullptr) return;
    Object* string = internString(thread, text);
    writeField(field, unwrap(frameInfo), string);
  };
  fill(library::StackFrameInfo::name, method->name());
  fill(library::StackFrameInfo::type, method->descriptor());
}

TOSCA_EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv* env, jthrowable throwable) {
  NativeEntry thread(env);
  const std::span<const BacktraceEntry> entries = entriesOf(throwables::backtrace(unwrap(throwable)));
  if (!flags::ShowCodeDetailsInExceptionMessages || entries.empty() || entries[0].raisedByVm == 0) return nullptr;
  const Method* method = entries[0].method();
  if (method->kind != MethodKind::kBytecode) return nullptr;
  const std::string message =
      classfile::nullPointerMessage(*method->version->file, *method->info, method->code(), entries[0].bci);
  return message.empty() ? nullptr : thread.local<jstring>(newString(thread, message));
}

// The walk's function runs inside this call, so the walker stays good, and its address is the anchor. Java makes sure
// that the anchor is used only by this thread, and only until then.
TOSCA_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject stream, jint mode, jint skipped, ...) {
  va_list rest;
  va_start(rest, skipped);
  const bool hasContinuations = library::holds(library::kWalksContinuations);
  jobject scope = hasContinuations ? va_arg(rest, jobject) : nullptr;
  jobject continuation = hasContinuations ? va_arg(rest, jobject) : nullptr;
  const Batch batch(rest);
  va_end(rest);
  NativeEntry thread(env);
  Walk walk{framesInScope(thread, unwrap(scope))};
  if (continuation != nullptr) walk.goOnIn(unwrap(continuation));
  JavaWalker& frames = walk.frames;
  while (!frames.done() && belongsToWalker(frames.method()->holder)) frames.next();
  for (jint left = skipped; left > 0 && !frames.done(); left--) frames.next();
  const int32_t end = fillBatch(thread, frames, mode, batch);
  if (thread->hasException()) return nullptr;
  const Value result =
      callMethod(thread, library::AbstractStackWalker::doStackWalk,
                 {unwrap(stream), reinterpret_cast<int64_t>(&walk), skipped, end - batch.start, batch.start, end});
  return thread->hasException() ? nullptr : thread.local(result.asObject());
}

TOSCA_EXPORT jint JVM_MoreStackWalk(JNIEnv* env, jobject /*stream*/, jint mode, jlong anchor, ...) {
  const bool answersLength = library::holds(library::kAsksForBatchEnds);
  va_list rest;
  va_start(rest, anchor);
  if (answersLength) va_arg(rest, jint);  // that of the last batch
  const Batch batch(rest);
  va_end(rest);
  NativeEntry thread(env);
  return fillBatch(thread, reinterpret_cast<Walk*>(anchor)->frames, mode, batch) - (answersLength ? batch.start : 0);
}

TOSCA_EXPORT void JVM_SetStackWalkContinuation(JNIEnv* env, jobject /*stream*/, jlong anchor, jobjectArray /*buffer*/,
                                               jobject continuation) {
  NativeEntry thread(env);
  reinterpret_cast<Walk*>(anchor)->goOnIn(unwrap(continuation));
}

}  // namespace tosca
