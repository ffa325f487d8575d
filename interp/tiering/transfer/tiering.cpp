#include "interp/tiering/transfer/tiering.h"

#include <cassert>
#include <cstdlib>

#include "interp/adapters/room.h"
#include "interp/handlers/hot_code.h"
#include "interp/peaks/padding.h"
#include "interp/threaded/transitions.h"
#include "interp/threaded/translation.h"
#include "interp/translator/translator.h"
#include "runtime/base/fatal.h"
#include "runtime/base/no_collection.h"
#include "runtime/classfile/instruction.h"
#include "runtime/threads/monitor.h"

namespace tosca::interp {

namespace {

bool makePlainTranslation(Method* method) {
  Locked locked(interpreterLock);
  return plainTranslationOf(method) != nullptr;
}

// Deoptimised frames will lie where the C++ that builds them is running now. So they are built in a buffer, with the
// addresses that they will have, and Transitions::installFrames copies that and frees it.
class FrameBuilder {
 public:
  // The frames go below `top`, and the first gets `link`.
  FrameBuilder(void* top, FrameLink link, std::span<const ResumedFrame> frames)
      : top_(static_cast<char*>(top)), sp_(top_), nextLink_(link) {
    for (const ResumedFrame& frame : frames) capacity_ += interpretedFrameBytes(frame.method);
    buffer_ = static_cast<char*>(std::calloc(1, capacity_));
    if (buffer_ == nullptr) fatal("out of native memory");
  }

  // Returns its frame pointer.
  FrameLink* pushFrame(const ResumedFrame& frame, Progress progress) {
    const InterpreterRecord* state = frame.method->state.interpreter;
    assert(state != nullptr && state->plainTranslation != nullptr && "prepareToResume() comes first");
    Translation* translation = state->plainTranslation;
    assert(frame.stack.size() <= state->maxStack && frame.locals.size() <= frame.method->code().maxLocals);
    sp_ -= ptrdiff_t{kSlotBytes} * frame.method->argumentCount;
    FrameLink* fp = pushLink();
    for (uint32_t local = 0; local < frame.locals.size(); local++) {
      int32_t offset = state->localOffset(local);
      if (offset != InterpreterRecord::kNoSlot) *inBuffer(&slotAt(fp, offset)) = frame.locals[local];
    }
    uint32_t depth = progress == Progress::kThrowing ? 0 : frame.stack.size();
    for (uint32_t position = 0; position < depth; position++) {
      *inBuffer(&slotAt(fp, state->stackOffset(position))) = frame.stack[position];
    }
    // A callee's arguments follow its caller's last operand, in either machine.
    sp_ += progress == Progress::kInCall ? state->stackOffset(depth) + kSlotBytes : state->stackPointerOffset(depth);

    assert(translation->tables().bytecodeOffsets[frame.bci] != Translation::kNowhere &&
           "a frame resumes at a reachable instruction");
    uintptr_t pc = lowAddress(translation->instructions() + translation->tables().bytecodeOffsets[frame.bci]);
    if (progress == Progress::kThrowing) pc += static_cast<uintptr_t>(Progress::kThrowing);
    if (progress == Progress::kInCall) {
      auto skipInstruction = [&] { pc += translation->gcPointAt(pc + 1).handler->layout.length; };
      if (translation->watcher != nullptr) skipInstruction();  // the call's probe
      skipInstruction();
    }
    nextLink_ = {fp, pc};
    return fp;
  }

  FrameLink* pushLink() {
    sp_ -= sizeof(FrameLink);
    auto* link = reinterpret_cast<FrameLink*>(sp_);
    *inBuffer(link) = nextLink_;
    return link;
  }

  FrameImage image() const { return {buffer_, inBuffer(sp_), static_cast<size_t>(top_ - sp_)}; }

 private:
  template <typename T>
  T* inBuffer(T* onStack) const {
    assert(static_cast<size_t>(top_ - reinterpret_cast<char*>(onStack)) <= capacity_ && "the frames fit the buffer");
    return reinterpret_cast<T*>(buffer_ + capacity_ - (top_ - reinterpret_cast<char*>(onStack)));
  }

  char* top_;
  char* sp_;
  FrameLink nextLink_;  // to the frame that was pushed last
  size_t capacity_ = sizeof(FrameLink);
  char* buffer_;
};

}  // namespace

Profile* profileOf(const Method* method) {
  InterpreterRecord* state = method->state.interpreter;
  return state != nullptr ? &state->profile : nullptr;
}

void useCompiledCode(Method* method, const void* entry) {
  method->original()->state.compiledEntry.store(entry, std::memory_order_release);
  method->original()->state.threadedEntry.store(transitions().callCompiled, std::memory_order_release);
}

void useInterpreter(Method* method) {
  method->original()->state.threadedEntry.store(initialEntries.threaded, std::memory_order_release);
  method->original()->state.compiledEntry.store(initialEntries.compiled, std::memory_order_release);
}

int32_t localOffset(Method* method, uint32_t local) { return method->state.interpreter->localOffset(local); }

size_t interpretedFrameBytes(Method* method) {
  classfile::Code code = method->code();
  return sizeof(FrameLink) + size_t{kSlotBytes} * (code.maxLocals + code.maxStack + 1) + paddingBytesOf(method);
}

bool prepareToResume(Thread* thread, Method* method) {
  return makePlainTranslation(method) || reclaimRoom(thread, [&] { return makePlainTranslation(method); });
}

// A compiled frame's link stays, as that of an adapter. But one that was entered at a loop has its method's old frame
// above it, arguments and link, and the new one takes that place. A last link under the innermost frame says where it
// goes on.
void resumeInInterpreter(Thread* thread, FrameLink* fp, bool isLoopEntry, std::span<const ResumedFrame> frames) {
  assert(!frames.empty());
  const NoCollection noCollection;  // the references in `frames` are no roots
  FrameLink* old = fp->caller;
  FrameBuilder builder =
      isLoopEntry ? FrameBuilder(reinterpret_cast<Value*>(old + 1) + frames[0].method->argumentCount, *old, frames)
                  : FrameBuilder(fp, {fp, transitions().returnToCompiled}, frames);
  std::vector<FrameLink*> built;
  for (const ResumedFrame& frame : frames) {
    Progress progress = thread->hasException() ? Progress::kThrowing : Progress::kBefore;
    built.push_back(builder.pushFrame(frame, &frame == &frames.back() ? progress : Progress::kInCall));
  }
  FrameLink* last = builder.pushLink();

  LockRecord* record = thread->lockTop;
  for (size_t i = frames.size(); i-- > 0;) record = moveFrameLocks(record, fp, built[i], frames[i].lockCount);
  if (thread->reservedFrame == reinterpret_cast<uintptr_t>(fp)) {
    thread->reservedFrame = reinterpret_cast<uintptr_t>(built.back());
  }
  stubParameters<FrameImage>(thread) = builder.image();
  thread->reentry = {
      .fp = last, .sp = reinterpret_cast<uintptr_t>(last), .pc = transitions().installFrames, .value = {}, .data = 0};
}

}  // namespace tosca::interp
