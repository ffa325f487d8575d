#include "jit/code/recompilation.h"

#include "jit/code/code_cache.h"
#include "runtime/base/flags.h"
#include "runtime/threads/safepoint.h"

namespace tosca::jit {

void (*requestCompilation)(Thread* thread, const Job& job) = nullptr;

namespace {

// How long each stage lasts, in calls, as multiples of -XX:CompileThreshold. The first is long beside the time that two
// more compilations take. Counting code is slow, but has to see more than one phase of the program's work.
constexpr int64_t kFirstStageLength = 100;
constexpr int64_t kCountingLength = 50;
// A call that has run so many times the threshold is worth more counting code, which inlines its target and sees what
// that does here. Each time gets one level further down a chain of virtual calls.
constexpr int64_t kRunsToExplore = 5;
constexpr uint8_t kMostExplorations = 4;
// Under stress, each stage lasts at most so many calls.
constexpr uint32_t kStressedLength = 48;

int32_t ticksOf(Stage stage) {
  const int64_t length = stage == Stage::kFirst ? kFirstStageLength : kCountingLength;
  return std::clamp<int64_t>(flags::CompileThreshold * length * kTicksPerCall, 1, INT32_MAX);
}

void takeStep(CompilerRecord& record, Stage next) {
  record.stage = next;
  record.steps++;
}

}  // namespace

void chooseStage(Compilation& compilation) {
  // Cautious code is replaced in any case, when its probation ends.
  if (!flags::RecompileHotCode || !flags::UseInterpreter || compilation.isCautious()) return;
  CompilerRecord& record = *compilation.job.record;
  {
    Locked locked(compilerLock);
    compilation.stage = record.stage;
    compilation.step = record.steps;
  }
  if (compilation.job.report != nullptr) {  // its code will not run
    if (compilation.stage == Stage::kCounting) compilation.stage = Stage::kFirst;
    return;
  }
  if (compilation.stage == Stage::kFinal && record.explorations < kMostExplorations &&
      record.contexts->hasUnexploredCall(kRunsToExplore * flags::CompileThreshold)) {
    record.explorations++;
    compilation.stage = Stage::kCounting;
  }
  if (compilation.stage == Stage::kCounting && record.contexts != nullptr) record.contexts->fade();
  compilation.countsDown = compilation.stage != Stage::kFinal;
}

void startCountdown(CompiledCode& code, Compilation& compilation) {
  code.stage = compilation.stage;
  code.step = compilation.step;
  code.countdown = Stress::isOn() ? kTicksPerCall * compilation.stress.below(kStressedLength) : ticksOf(code.stage);
}

void checkCountdown(Thread* thread, CompiledCode& code) {
  if (code.countdown > 0) return;
  bool isInUse = false;
  {
    Locked locked(compilerLock);
    code.countdown = ticksOf(code.stage);
    isInUse = code.status == CompiledCode::Status::kInUse;
    CompilerRecord& record = *code.job.record;
    // The code of another entry, or another thread, may have taken the step already.
    if (isInUse && code.step == record.steps) {
      takeStep(record, code.stage == Stage::kFirst ? Stage::kCounting : Stage::kFinal);
    }
  }
  if (isInUse) return requestCompilation(thread, code.job);
  // A frame that stays in a loop gets to the newer code by way of the interpreter.
  StoppedWorld stopped(thread);
  invalidate(code);
}

void noteFailure(const CompiledCode& code) {
  CompilerRecord& record = *code.job.record;
  if (code.stage != Stage::kFinal || record.wrongGuesses >= kMostWrongGuesses) {
    record.failedSpeculations++;
  } else {
    record.wrongGuesses++;
  }
  if (code.stage == Stage::kFinal && code.step == record.steps) takeStep(record, Stage::kCounting);
}

}  // namespace tosca::jit
