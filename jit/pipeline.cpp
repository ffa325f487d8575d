#include "jit/pipeline.h"

#include <fmt/core.h>

#include "jit/backend/machine_code.h"
#include "jit/code/code_cache.h"
#include "jit/frontend/parser.h"
#include "jit/passes/passes.h"
#include "runtime/base/flags.h"
#include "runtime/threads/clock.h"
#include "runtime/threads/log.h"
#include "runtime/threads/safepoint.h"

namespace tosca::jit {

namespace {

enum Phase : uint8_t { kParse, kCleanUp, kLower, kLifetimes, kRegisters, kEmit, kInstall, kFirstPass };
constexpr const char* kPhaseNames[] = {"Parse", "Clean up", "Lower", "Lifetimes", "Registers", "Emit", "Install"};
constexpr size_t kPhaseCount = kFirstPass + std::size(kPasses);

struct Totals {
  int64_t nanos[kPhaseCount];
  uint64_t methods;
  uint64_t loopEntries;
  uint64_t bytecodes;  // inlined ones too
  uint64_t parsedBytecodes;
  uint64_t codeBytes;
  uint64_t metadataBytes;
};
Totals totals;

Compilation* underWay = nullptr;
uint32_t lastId = 0;

// The thread's own time, so that other work on the processor does not count.
class PhaseClock {
 public:
  void end(size_t phase) {
    int64_t start = std::exchange(last_, now());
    totals.nanos[phase] += last_ - start;
  }

 private:
  static int64_t now() { return flags::CITime ? readClock(CLOCK_THREAD_CPUTIME_ID) : 0; }

  int64_t last_ = now();
};

void printGraph(const Compilation& compilation, const char* stage) {
  if (flags::PrintGraph) {
    printOutput(
        fmt::format("Graph of {}, {}\n{}\n", logNameOf(compilation.method()), stage, describe(compilation.graph)));
  }
}

// This part reads objects and classes.
void buildGraph(Compilation& compilation, PhaseClock& clock) {
  Graph& graph = compilation.graph;
  Parser(compilation).parseMethod();
  clock.end(kParse);
  printGraph(compilation, "as parsed");
  auto tidy = [&] {
    cleanUp(graph);
    findLoops(graph);
    clock.end(kCleanUp);
  };
  tidy();
  for (size_t i = 0; i < std::size(kPasses); i++) {
    bool hasChanged = *kPasses[i].isOn && kPasses[i].run(compilation);
    clock.end(kFirstPass + i);
    if (hasChanged) tidy();
  }
}

// This part does not, so collections need not wait for it.
bool generateCode(Compilation& compilation, CompiledCode& code, BitSet usedObjects, PhaseClock& clock) {
  SafeScope safe(compilation.thread);
  Graph& graph = compilation.graph;
  lower(graph);
  printGraph(compilation, "optimised");
  clock.end(kLower);
  Plan plan(graph);
  findLifetimes(plan);
  clock.end(kLifetimes);
  allocateRegisters(plan);
  assignSlots(plan);
  clock.end(kRegisters);
  bool fits = emitMachineCode(compilation, plan, code, usedObjects);
  clock.end(kEmit);
  return fits;
}

void count(const Compilation& compilation, const CompiledCode& code) {
  (compilation.isLoopEntry() ? totals.loopEntries : totals.methods)++;
  totals.bytecodes += compilation.method()->code().size() + compilation.inlinedBytes;
  totals.parsedBytecodes += compilation.parsedBytes;
  totals.codeBytes += code.end - code.begin;
  const Metadata& metadata = code.metadata;
  totals.metadataBytes +=
      std::span(metadata.sites).size_bytes() + std::span(metadata.states).size_bytes() + metadata.stream.size();
}

void print(const Listing& listing, const CompiledCode& code) {
  std::string text;
  for (const Listing::Inlining& call :
       flags::PrintInlining ? std::span(listing.inlining) : std::span<const Listing::Inlining>()) {
    uint32_t bytes = call.callee->kind == MethodKind::kBytecode ? call.callee->code().size() : 0;
    text += fmt::format("{:{}}@ {}   {} ({} bytes)   {}\n", "", 28 + 2 * call.depth, call.bci, logNameOf(call.callee),
                        bytes, call.reason);
  }
  if (flags::PrintAssembly || code.job.record->isPrinted) {
    text += fmt::format("Compiled method {}\n", code.nameAt(code.begin));
    for (const Listing::Stretch& stretch : listing.code) text += stretch.comment + stretch.text;
  }
  printOutput(text);
}

Outcome run(Compilation& compilation, uint32_t id, PhaseClock& clock) {
  Listing ownListing;
  Listing* wanted = compilation.job.listing;
  if (wanted != nullptr) *wanted = {};
  bool isPrinted = flags::PrintInlining || flags::PrintAssembly || compilation.job.record->isPrinted;
  compilation.listing = wanted == nullptr && isPrinted ? &ownListing : wanted;
  try {
    buildGraph(compilation, clock);
  } catch (const Bailout& bailout) {
    MethodRecord* culprit = bailout.culprit != nullptr ? bailout.culprit : compilation.job.record;
    culprit->whyNotCompilable = bailout.reason;
    if (wanted != nullptr) wanted->failure = bailout.reason;
    if (flags::PrintCompilation) {
      printOutput(fmt::format("{}   COMPILE SKIPPED: {}\n", describeCompilation(compilation.job, id), bailout.reason));
    }
    return culprit == compilation.job.record ? Outcome::kFailed : Outcome::kTryAgain;
  }

  CompiledCode* code = CompiledCode::create(compilation.job, id, compilation.objects.size());
  BitSet usedObjects(compilation.objects.size());
  bool fits = code != nullptr && generateCode(compilation, *code, usedObjects, clock);
  if (!fits || wanted != nullptr) {
    if (code != nullptr) code->destroy();
    if (!fits && wanted != nullptr) wanted->failure = "the code cache is full";
    return fits ? Outcome::kListed : Outcome::kNoRoom;
  }
  if (isPrinted) print(ownListing, *code);
  for (uint32_t index : compilation.watchedObjects) usedObjects.add(index);
  usedObjects.forEach([&](uint32_t index) { code->objects()[index] = compilation.objects[index]; });
  code->assumptions.assign(compilation.assumptions.begin(), compilation.assumptions.end());
  count(compilation, *code);
  return installCode(code) ? Outcome::kInstalled : Outcome::kTryAgain;
}

}  // namespace

Outcome compile(Thread* thread, const Job& job) {
  int64_t start = monotonicNanos();
  PhaseClock clock;
  uint32_t id = ++lastId;
  if (flags::PrintCompilation) printOutput(describeCompilation(job, id) + "\n");
  Outcome outcome{};
  {
    WorkArena arena;
    Compilation compilation(thread, job);
    underWay = &compilation;
    compilation.dependOn(compilation.method()->holder);
    outcome = run(compilation, id, clock);
    underWay = nullptr;
  }
  clock.end(kInstall);
  if (job.listing == nullptr) (outcome == Outcome::kInstalled ? compilerTotals.compiled : compilerTotals.failed)++;
  compilerTotals.nanos += monotonicNanos() - start;
  return outcome;
}

void visitCompilationRoots(gc::RootVisitor& visitor) {
  if (underWay == nullptr) return;
  for (Object*& object : underWay->objects) visitor.visit(&object);
}

std::string describeCompilerTimes() {
  std::string phases;
  double seconds = 0;
  for (size_t phase = 0; phase < kPhaseCount; phase++) {
    double own = static_cast<double>(totals.nanos[phase]) / kNanosPerSecond;
    phases += fmt::format("    {:<22}: {:7.3f} s\n",
                          phase < kFirstPass ? kPhaseNames[phase] : kPasses[phase - kFirstPass].name, own);
    seconds += own;
  }
  return fmt::format(
      "\nAccumulated compiler times\n----------------------------------------------------------\n"
      "  Total compilation time  : {:7.3f} s\n{}\n"
      "  Total compiled methods  : {:8} methods\n    Standard compilation  : {:8} methods\n"
      "    On stack replacement  : {:8} methods\n    Invalidated           : {:8} methods\n    Failed                : "
      "{:8} methods\n"
      "  Total compiled bytecodes: {:8} bytes\n    Not pruned            : {:8} bytes\n"
      "  Average compilation speed : {:7.0f} bytes/s\n\n"
      "  nmethod code size       : {:8} bytes\n  nmethod total size      : {:8} bytes\n",
      seconds, phases, totals.methods + totals.loopEntries, totals.methods, totals.loopEntries,
      compilerTotals.invalidated, compilerTotals.failed, totals.bytecodes, totals.parsedBytecodes,
      seconds > 0 ? totals.bytecodes / seconds : 0, totals.codeBytes, totals.codeBytes + totals.metadataBytes);
}

}  // namespace tosca::jit
