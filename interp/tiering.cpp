#include "interp/tiering.h"

#include <cstdlib>

#include "interp/hot_code.h"
#include "interp/threaded/translation.h"
#include "interp/transitions.h"
#include "interp/translator/translator.h"
#include "runtime/base/fatal.h"
#include "runtime/classfile/instruction.h"

namespace tosca::interp {

namespace {

Compiler* installedCompiler = nullptr;

Translation* stoppedTranslation(const Thread* thread) {
  return static_cast<Translation*>(codeAt(thread->exitFrame->callerPc));
}

// Gives the newest `count` lock records of one frame to another.
void moveNewestLocks(Thread* thread, FrameLink* from, FrameLink* to, uint32_t count) {
  auto old = reinterpret_cast<uintptr_t>(from);
  for (LockRecord* record = thread->lockTop - 1; count != 0 && record->object != nullptr; record--) {
    if (record->frame > old + LockRecord::kRecursive) break;
    if ((record->frame & ~LockRecord::kRecursive) != old) continue;
    record->frame += reinterpret_cast<uintptr_t>(to) - old;
    count--;
  }
}

Translation* plainTranslation(Method* method) {
  Locked locked(interpreterLock);
  MethodState* state = method->interpreterState;
  if (state != nullptr && state->plainTranslation != nullptr) return state->plainTranslation;
  Translation* translation = translate(method, Style::kPlain);
  if (translation == nullptr) fatal("no room for threaded code while deoptimising");
  return translation->state()->plainTranslation = translation;
}

}  // namespace

Compiler* compiler() { return installedCompiler; }
void setCompiler(Compiler* compiler) { installedCompiler = compiler; }

void useCompiledCode(Method* method, const void* entry) {
  method->compiledEntry.store(entry, std::memory_order_release);
  method->threadedEntry.store(transitions().callCompiled, std::memory_order_release);
}

void useInterpreter(Method* method) {
  method->threadedEntry.store(initialEntries.threaded, std::memory_order_release);
  method->compiledEntry.store(initialEntries.compiled, std::memory_order_release);
}

int32_t localOffset(Method* method, uint32_t local) { return method->interpreterState->localOffset(local); }

size_t interpretedFrameBytes(Method* method) {
  classfile::Code code = method->code();
  return sizeof(FrameLink) + size_t{kSlotBytes} * (code.maxLocals + code.maxStack + 1);
}

Method* reportHotMethod(Thread* thread) {
  Method* method = stoppedTranslation(thread)->state()->method;
  installedCompiler->methodIsHot(thread, method);
  return method->threadedEntry.load(std::memory_order_acquire) == transitions().callCompiled ? method : nullptr;
}

const void* reportHotLoop(Thread* thread) {
  Translation* translation = stoppedTranslation(thread);
  Method* method = translation->state()->method;
  translation->state()->profile.backEdges += kBackEdgesPerNotification;
  const Site& site = translation->siteAt(thread->exitFrame->callerPc);
  if (site.depthDuring != 0) return nullptr;
  const void* entry =
      installedCompiler->loopIsHot(thread, method, classfile::Instruction(method->code(), site.bci).target());
  thread->extraArguments[0].bits = lowAddress(method);  // for Transitions::replaceOnStack
  return entry;
}

void moveLocks(Thread* thread, FrameLink* from, FrameLink* to) { moveNewestLocks(thread, from, to, UINT32_MAX); }

// The new frames will lie where this function's own is now, so they are built in a buffer, which a stub copies. The
// compiled frame's link stays, as that of an adapter, and a last link under the innermost frame says where it goes on.
void resumeInInterpreter(Thread* thread, FrameLink* fp, std::span<const ResumedFrame> frames) {
  size_t capacity = sizeof(FrameLink);
  for (const ResumedFrame& frame : frames) capacity += interpretedFrameBytes(frame.method);
  auto* buffer = static_cast<char*>(std::calloc(1, capacity));
  if (buffer == nullptr) fatal("out of native memory");
  char* const top = reinterpret_cast<char*>(fp);
  auto inBuffer = [&](const void* address) { return buffer + capacity - (top - static_cast<const char*>(address)); };
  auto put = [&](FrameLink* frame, int32_t offset, Value value) {
    *reinterpret_cast<Value*>(inBuffer(&slotAt(frame, offset))) = value;
  };

  std::vector<FrameLink*> pointers;
  FrameLink link{fp, transitions().returnToCompiled};
  char* sp = top;
  auto pushLink = [&] {
    sp -= sizeof link;
    *reinterpret_cast<FrameLink*>(inBuffer(sp)) = link;
    return reinterpret_cast<FrameLink*>(sp);
  };
  for (const ResumedFrame& frame : frames) {
    Translation* translation = plainTranslation(frame.method);
    MethodState* state = translation->state();
    sp -= ptrdiff_t{kSlotBytes} * frame.method->argumentCount;
    FrameLink* newFp = pointers.emplace_back(pushLink());
    for (uint32_t local = 0; local < frame.locals.size(); local++) {
      if (int32_t offset = state->localOffset(local); offset != MethodState::kNoSlot)
        put(newFp, offset, frame.locals[local]);
    }

    bool isInnermost = &frame == &frames.back();
    bool throws = isInnermost && thread->hasException();
    uint32_t depth = throws ? 0 : frame.stack.size();
    for (uint32_t position = 0; position < depth; position++)
      put(newFp, state->stackOffset(position), frame.stack[position]);
    sp += isInnermost ? state->stackPointerOffset(depth) : state->stackOffset(depth) + kSlotBytes;

    uintptr_t pc = lowAddress(translation->instructions() + translation->tables().bytecodeOffsets[frame.bci]);
    if (throws) pc += static_cast<uintptr_t>(Stop::kThrowing);
    if (!isInnermost) pc += translation->siteAt(pc + 1).handler->layout.length;
    link = {newFp, pc};
  }
  FrameLink* last = pushLink();
  for (size_t i = frames.size(); i-- > 0;) moveNewestLocks(thread, fp, pointers[i], frames[i].lockCount);
  if (thread->reservedFrame == reinterpret_cast<uintptr_t>(fp))
    thread->reservedFrame = reinterpret_cast<uintptr_t>(pointers.back());

  stubParameters<FrameImage>(thread) = {buffer, inBuffer(sp), static_cast<size_t>(top - sp)};
  thread->continuation = {
      .fp = last, .sp = reinterpret_cast<uintptr_t>(last), .pc = transitions().installFrames, .value = {}, .data = 0};
}

}  // namespace tosca::interp
