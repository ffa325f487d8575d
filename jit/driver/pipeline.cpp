#include "jit/driver/pipeline.h"

#include <fmt/core.h>

#include "jit/backend/machine_code.h"
#include "jit/checks/checks.h"
#include "jit/code/code_cache.h"
#include "jit/code/recompilation.h"
#include "jit/driver/stage_report.h"
#include "jit/driver/statistics.h"
#include "jit/frontend/parser.h"
#include "jit/passes/passes.h"
#include "jit/support/compilation_log.h"
#include "runtime/base/clock.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/threads/safepoint.h"

namespace tosca::jit {

namespace {

Compilation* underWay = nullptr;
uint32_t lastId = 0;

void printGraph(const Compilation& compilation, const char* stage) {
  if (flags::PrintGraph) {
    printOutput(
        fmt::format("Graph of {}, {}\n{}\n", logNameOf(compilation.method()), stage, describe(compilation.graph)));
  }
}

const char* noteOn(Stage stage) {
  return stage == Stage::kFirst ? "" : stage == Stage::kCounting ? "   counting" : "   final";
}

void reportPass(const Compilation& compilation, const Pass& pass, bool hasRun, bool hasChanged) {
  if (hasChanged) return reportStage(compilation, pass.name);
  const char* why = *pass.isOn ? "left out, since the pass before it changed nothing" : "switched off";
  reportIdleStage(compilation, pass.name, hasRun ? "found nothing to do" : why);
}

// This part reads objects and classes.
void buildGraph(Compilation& compilation, PhaseClock& clock) {
  Graph& graph = compilation.graph;
  const bool isExplained = compilation.job.report != nullptr;
  auto tidy = [&](const char* stage) {
    cleanUp(graph);
    findLoops(graph);
    if (isChecking()) verifyGraph(compilation, stage);
    clock.end(kCleanUp);
  };
  Builder builder(compilation);
  Parser(builder).parseMethod();
  clock.end(kParse);
  tidy("parsing");
  printGraph(compilation, "as parsed");
  if (isExplained) reportStage(compilation, "Parsing");

  bool hasChanged = false;  // by the pass before
  for (size_t i = 0; i < std::size(kPasses); i++) {
    const Pass& pass = kPasses[i];
    const bool runs = *pass.isOn && (hasChanged || !pass.needsChange);
    hasChanged = runs ? pass.run(compilation) : false;
    clock.end(kFirstPass + i);
    if (hasChanged) tidy(pass.name);
    if (isExplained) reportPass(compilation, pass, runs, hasChanged);
  }

  lower(graph);
  if (isChecking()) verifyGraph(compilation, "lowering");
  printGraph(compilation, "optimised");
  if (isExplained) reportStage(compilation, "Lowering");
  dropMarkers(graph);
  if (isExplained) reportStage(compilation, "Dropping markers");
  clock.end(kLower);
}

// Under stress, as few as the greediest instruction needs.
RegisterSet usableRegisters(Stress& stress) {
  constexpr int kFewestOfAKind = 7;
  RegisterSet usable = kAllRegisters;
  const uint32_t tries = stress.oneIn(2) ? stress.below(4 * kRegisterCount) : 0;
  for (uint32_t i = 0; i < tries; i++) {
    const auto reg = static_cast<Register>(stress.below(kRegisterCount));
    const RegisterSet kind = reg < kFirstVector ? kIntegerRegisters : kVectorRegisters;
    if (std::popcount(usable & kind) > kFewestOfAKind) usable &= ~setOf(reg);
  }
  return usable;
}

// This part does not, so collections need not wait for it.
bool generateCode(Compilation& compilation, CompiledCode& code, BitSpan usedObjects, PhaseClock& clock) {
  SafeScope safe(compilation.thread);
  Plan plan(compilation.graph);
  findLifetimes(plan);
  clock.end(kLifetimes);
  allocateRegisters(plan, usableRegisters(compilation.stress));
  assignSlots(plan);
  if (isChecking()) verifyAllocation(compilation, plan);
  if (compilation.job.report != nullptr) reportIntervals(plan, *compilation.job.report);
  clock.end(kRegisters);
  bool fits = emitMachineCode(compilation, plan, code, usedObjects);
  clock.end(kEmit);
  return fits;
}

void print(const CompilationReport& report, const CompiledCode& code) {
  std::string text;
  for (const CompilationReport::Inlining& call :
       flags::PrintInlining ? std::span(report.inlining) : std::span<const CompilationReport::Inlining>()) {
    uint32_t bytes = call.callee->kind == MethodKind::kBytecode ? call.callee->code().size() : 0;
    text += fmt::format("{:{}}@ {}   {} ({} bytes)   {}\n", "", 28 + 2 * call.depth, call.bci, logNameOf(call.callee),
                        bytes, call.reason);
  }
  if (flags::PrintAssembly || code.job.record->isPrinted) {
    text += fmt::format("Compiled method {}\n", code.nameAt(code.begin));
    for (const CompilationReport::Stretch& stretch : report.code) text += stretch.comment + stretch.text;
  }
  printOutput(text);
}

Outcome giveUp(const Compilation& compilation, const Bailout& bailout) {
  const Job& job = compilation.job;
  CompilerRecord* culprit = bailout.culprit != nullptr ? &CompilerRecord::of(bailout.culprit) : job.record;
  // What is too large with the counters or the inlining of a later stage could be compiled without them.
  const bool stepsBack = culprit == job.record && compilation.stage != Stage::kFirst;
  if (stepsBack) stayAtFirstStage(*job.record);
  if (!bailout.isTemporary && !stepsBack) culprit->whyNotCompilable = bailout.reason;
  if (job.report != nullptr) job.report->failure = bailout.reason;
  if (logsCompilations()) {
    logCompilation(fmt::format("{}   COMPILE SKIPPED: {}", describeCompilation(job, compilation.id), bailout.reason));
  }
  // The next try will not inline the culprit.
  return culprit == job.record && !stepsBack ? Outcome::kFailed : Outcome::kTryAgain;
}

// Throws Bailout.
Outcome run(Compilation& compilation, PhaseClock& clock) {
  CompilationReport ownReport;
  CompilationReport* wanted = compilation.job.report;
  if (wanted != nullptr) *wanted = {};
  bool isPrinted = flags::PrintInlining || flags::PrintAssembly || compilation.job.record->isPrinted;
  compilation.report = wanted == nullptr && isPrinted ? &ownReport : wanted;
  compilation.dependOn(compilation.method()->version);
  buildGraph(compilation, clock);

  auto destroy = [](CompiledCode* code) { code->destroy(); };
  std::unique_ptr<CompiledCode, decltype(destroy)> code(
      CompiledCode::create(compilation.job, compilation.id, compilation.objects.size()));
  if (code != nullptr) {
    code->isCautious = compilation.isCautious();
    code->forcedExits.choose(compilation.stress);
    startCountdown(*code, compilation);
  }
  const BitSpan usedObjects = makeBitSpan(compilation.objects.size());
  if (code == nullptr || !generateCode(compilation, *code, usedObjects, clock)) {
    if (wanted != nullptr) wanted->failure = "the code cache is full";
    return Outcome::kNoRoom;
  }
  if (wanted != nullptr) return Outcome::kReported;
  if (isPrinted) print(ownReport, *code);
  // The other slots stay null, so the code does not die with an object that only the compiler looked at.
  for (uint32_t index : compilation.watchedObjects) usedObjects.add(index);
  usedObjects.forEach([&](uint32_t index) { code->objects()[index] = compilation.objects[index]; });
  code->assumptions.assign(compilation.assumptions.begin(), compilation.assumptions.end());
  code->absorbedMethods.assign(compilation.absorbedMethods.begin(), compilation.absorbedMethods.end());
  code->throwSites = std::move(compilation.throwSites);
  countCompilation(compilation, *code);
  return installCode(code.release()) ? Outcome::kInstalled : Outcome::kTryAgain;
}

}  // namespace

Outcome compile(Thread* thread, const Job& job) {
  int64_t start = monotonicNanos();
  PhaseClock clock;
  uint32_t id = ++lastId;
  Outcome outcome{};
  {
    WorkArena arena;
    Compilation compilation(thread, job, id);
    chooseStage(compilation);
    if (logsCompilations()) logCompilation(describeCompilation(job, id) + noteOn(compilation.stage));
    underWay = &compilation;
    try {
      outcome = run(compilation, clock);
    } catch (const Bailout& bailout) {
      outcome = giveUp(compilation, bailout);
    }
    underWay = nullptr;
  }
  clock.end(kInstall);
  if (job.report == nullptr && outcome == Outcome::kInstalled) compilerTotals.compiled++;
  if (job.report == nullptr && outcome != Outcome::kInstalled) compilerTotals.failed++;
  compilerTotals.nanos += monotonicNanos() - start;
  return outcome;
}

void visitCompilationRoots(gc::RootVisitor& visitor) {
  if (underWay == nullptr) return;
  for (Object*& object : underWay->objects) visitor.visit(&object);
}

}  // namespace tosca::jit
