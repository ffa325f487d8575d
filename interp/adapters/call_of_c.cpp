#include "interp/adapters/call_of_c.h"

#include <limits>

#include "runtime/threads/float_mode.h"
#include "runtime/threads/inline_transitions.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread_details.h"

namespace tosca::interp {

void CallOfC::unlessEqual(std::function<void()> slowPath) {
  const Label slow = as_.newLabel();
  const Label resume = as_.newLabel();
  as_.jne(slow);
  as_.bind(resume);
  outOfLine_.emplace_back([this, slow, resume, slowPath = std::move(slowPath)] {
    as_.bind(slow);
    slowPath();
    as_.jmp(resume);
  });
}

// Two calls of C++ would take longer than all the rest.
void CallOfC::changeState(bool toSafe) {
  auto callRuntime = [this, toSafe] {
    as_.mov(kArguments[0], kThread);
    as_.callFunction(reinterpret_cast<void*>(toSafe ? becomeSafe : becomeRunning));
  };
  if (!mayChangeStateInline()) return callRuntime();
  as_.mov(kSpare, MEMBER(kThread, Thread, details));
  as_.mov(MEMBER(kSpare, ThreadDetails, isSafe), toSafe ? 1 : 0);
  as_.cmp(MEMBER(kSpare, ThreadDetails, safepointNotes), 0);
  unlessEqual([this, callRuntime] {
    as_.mov(MEMBER(kSpare, ThreadDetails, isSafe), 0);
    callRuntime();
  });
}

// Reading the mode can take longer than the whole call, so this rounds three numbers and sees what comes out. Unlike
// arithmetic, that sets no flag which C could ask for, and cannot trap.
void CallOfC::restoreFloatMode() {
  constexpr int kQuietlyAsTheModeSays = 0b1100;
  constexpr int kQuietlyUp = 0b1010;
  static constexpr float kTerms[3][4] = {{0.75F, 0.25F}, {0, 0, std::numeric_limits<float>::denorm_min()}, {1, 0, 1}};
  const Label terms = as_.newLabel();
  as_.roundps(x86::xmm0, x86::ptr(terms), kQuietlyAsTheModeSays);
  as_.roundps(x86::xmm1, x86::ptr(terms, sizeof kTerms[0]), kQuietlyUp);
  as_.orps(x86::xmm0, x86::xmm1);
  as_.xorps(x86::xmm0, x86::ptr(terms, 2 * sizeof kTerms[0]));
  as_.ptest(x86::xmm0, x86::xmm0);
  unlessEqual([this] { as_.callFunction(reinterpret_cast<void*>(setJavaFloatMode)); });
  outOfLine_.emplace_back([this, terms] {
    as_.align(asmjit::AlignMode::kZero, sizeof kTerms[0]);
    as_.bind(terms);
    as_.embed(kTerms, sizeof kTerms);
  });
}

void CallOfC::emitOutOfLine() {
  for (const auto& emit : outOfLine_) emit();
}

}  // namespace tosca::interp
