#include "jit/code/recompilation.h"

#include "jit/code/code_cache.h"
#include "runtime/base/clock.h"
#include "runtime/base/flags.h"
#include "runtime/spaces/code_space.h"
#include "runtime/threads/safepoint.h"

namespace tosca::jit {

void (*requestCompilation)(Thread* thread, const Job& job) = nullptr;

namespace {

// The countdown of each stage, in calls, as multiples of -XX:CompileThreshold. The first is long beside the time that
// two more compilations take. The second is short, since counting code is slow.
constexpr int64_t kFirstStageLength = 100;
constexpr int64_t kCountingLength = 5;
// But where calls come fast, so few would show only one phase of the program's work. So counting goes on for this long,
// up to so many countdowns; and up to more of them until a method with long loops has run from end to end.
constexpr int64_t kCountingNanos = 30 * kNanosPerMilli;
constexpr uint32_t kMostCountdowns = 16;
constexpr uint32_t kMostCountdownsInOneCall = 64;
// A program that is younger than this may well end before new code has repaid the counting and compiling.
constexpr int64_t kLeastUptimeNanos = 500 * kNanosPerMilli;
// A call that has run so many times the threshold is worth more counting code, which inlines its target and sees what
// that does here. Each time gets one level further down a chain of virtual calls.
constexpr int64_t kRunsToExplore = 2;
constexpr uint8_t kMostExplorations = 4;
// Under stress, each stage lasts at most so many calls.
constexpr uint32_t kStressedLength = 48;

int32_t ticksOf(Stage stage) {
  const int64_t length = stage == Stage::kFirst ? kFirstStageLength : kCountingLength;
  return std::clamp<int64_t>(flags::CompileThreshold * length * kTicksPerCall, 1, INT32_MAX);
}

// The other half is for methods that have no code at all.
bool hasRoomToCount() { return codeBytesUsed(CodeRegion::kCompiled) < codeCapacity(CodeRegion::kCompiled) / 2; }

// Whether the code gets another countdown in place of a successor.
bool goesOn(CompiledCode& code) {
  if (Stress::isOn()) return false;
  if (code.stage == Stage::kFirst) {
    return !hasRoomToCount() || (flags::BackgroundCompilation && uptimeNanos() < kLeastUptimeNanos);
  }
  const bool isInFirstCall = code.job.entryBci == kMethodEntry && code.job.record->contexts->entries <= 1;
  if (++code.countdowns >= (isInFirstCall ? kMostCountdownsInOneCall : kMostCountdowns)) return false;
  return !flags::BackgroundCompilation || monotonicNanos() < code.birthNanos + kCountingNanos;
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
  if (compilation.stage == Stage::kFinal && record.explorations < kMostExplorations && hasRoomToCount() &&
      record.contexts->hasUnexploredCall(kRunsToExplore * flags::CompileThreshold)) {
    record.explorations++;
    compilation.stage = Stage::kCounting;
  }
  if (compilation.stage == Stage::kCounting && record.contexts != nullptr) record.contexts->fade();
  compilation.countsDown = compilation.stage != Stage::kFinal && !record.staysAtFirstStage;
}

void startCountdown(CompiledCode& code, Compilation& compilation) {
  code.stage = compilation.stage;
  code.step = compilation.step;
  code.birthNanos = monotonicNanos();
  code.countdown = Stress::isOn() ? kTicksPerCall * compilation.stress.below(kStressedLength) : ticksOf(code.stage);
}

void checkCountdown(Thread* thread, CompiledCode& code) {
  if (code.countdown > 0) return;
  bool isInUse = false;
  {
    Locked locked(compilerLock);
    code.countdown = ticksOf(code.stage);
    isInUse = code.status == CompiledCode::Status::kInUse;
    if (isInUse && goesOn(code)) return;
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

void stayAtFirstStage(CompilerRecord& record) {
  Locked locked(compilerLock);
  record.staysAtFirstStage = true;
  takeStep(record, Stage::kFirst);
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
