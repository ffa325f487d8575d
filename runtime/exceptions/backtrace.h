// Stack traces. Most are never printed, so throwing records only a method and a bytecode index for each frame, in a
// long[]. If any of their classes could unload, the backtrace is an Object[] of that array and of what keeps them
// alive. Names and line numbers are looked up when Java asks for StackTraceElements.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/objects/method.h"
#include "runtime/threads/stack_walk.h"

namespace tosca {

struct BacktraceEntry {
  uint32_t methodAddress;
  uint32_t bci : 31;        // in Method::code()
  uint32_t raisedByVm : 1;  // the instruction at `bci` failed, and the VM made the exception for it

  Method* method() const { return fromLowAddress<Method>(methodAddress); }
};
static_assert(sizeof(BacktraceEntry) == sizeof(int64_t));

// The frames of a trace: first any that have ended since the moment that it is for, then those that still run.
class TracedFrames {
 public:
  TracedFrames(const JavaWalker& running, std::span<const BacktraceEntry> ended = {})
      : running_(running), ended_(ended) {}

  bool done() const { return ended_.empty() && running_.done(); }
  Method* method() const { return ended_.empty() ? running_.method() : ended_[0].method(); }
  uint32_t bci() const { return ended_.empty() ? running_.bci() : ended_[0].bci; }

  void next() {
    if (ended_.empty()) return running_.next();
    ended_ = ended_.subspan(1);
  }

 private:
  JavaWalker running_;
  std::span<const BacktraceEntry> ended_;
};

// The plumbing of lambdas and method handles, unless -XX:+ShowHiddenFrames.
bool isHiddenFrame(const Method* method);

// Those of the current java.lang.Thread, and its carrier's with -XX:+ShowCarrierFrames.
JavaWalker framesOfTrace(const Thread* thread);

// Records at most `limit` frames, all of them for 0. They are the calling thread's, or the world is stopped.
Object* captureBacktrace(Thread* thread, TracedFrames frames, size_t limit, bool raisedByVm = false);

// Good until the next collection. A null backtrace has none.
std::span<const BacktraceEntry> entriesOf(Object* backtrace);

// The index that the class file gives the instruction, which is what Java is told.
int32_t classFileBci(const Method* method, int32_t bci);

}  // namespace tosca
