// When a method or a loop is hot enough to be compiled, and how the compiler is joined to the rest of the VM.
#include "jit/driver/compiler.h"

#include <fmt/core.h>

#include "interp/tiering/feedback/profile.h"
#include "interp/tiering/transfer/tiering.h"
#include "jit/builder/final_fields.h"
#include "jit/code/code_cache.h"
#include "jit/code/recompilation.h"
#include "jit/compilation/compile_commands.h"
#include "jit/driver/compile_queue.h"
#include "jit/driver/pipeline.h"
#include "jit/driver/statistics.h"
#include "jit/support/compilation_log.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/objects/loader.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/stack_walk.h"

namespace tosca::jit {

namespace {

using interp::Profile;

// A frame that is still interpreted after so many times the threshold moves to compiled code in its loop.
constexpr uint32_t kLoopThresholdFactor = 3;
// If a hot method is still interpreted after so many times the threshold, it is asked for again.
constexpr uint32_t kReminderFactor = 16;

class Policy final : public interp::Compiler, public Observer {
 public:
  Policy() { firstNotification = flags::UseInterpreter && !flags::CITime && !Stress::isOn() ? threshold() : 1; }

  void methodIsHot(Thread* thread, Method* method) override {
    Profile& profile = *interp::profileOf(method);
    // Some flags ask to hear of the first call too, which does not mean that the method is hot.
    bool isFirst = profile.notifyAtCalls == 1;
    const uint32_t calls = thresholdOf(method);
    bool isHot = !flags::UseInterpreter || profile.calls >= calls || !isFirst;
    profile.notifyAtCalls = isHot ? profile.calls + kReminderFactor * threshold() : calls;
    if (method->kind != MethodKind::kBytecode) return;
    if (isFirst) calledMethods_++;
    if (isHot) request(thread, {&CompilerRecord::of(method)});
  }

  const void* loopIsHot(Thread* thread, Method* method, uint32_t bci) override {
    CompilerRecord& record = CompilerRecord::of(method);
    const Profile& profile = *interp::profileOf(method);
    Job job{&record, static_cast<int32_t>(bci), countFrameLocks(thread, FrameWalker(thread).frame().fp())};
    const CompiledCode* code = findLoopEntry(job);
    if (code == nullptr) {
      uint32_t heat =
          flags::UseInterpreter ? (profile.backEdges - record.backEdgesBefore) / kBackEdgesPerCall : UINT32_MAX;
      // A method that is called again will want code for its entry too. Only a long run is worth code for the loop.
      if (profile.calls > 1 && heat >= threshold() - std::min(threshold(), profile.calls)) request(thread, {&record});
      if (!flags::UseOnStackReplacement || heat / kLoopThresholdFactor < thresholdOf(method)) return nullptr;
      request(thread, job);
      code = findLoopEntry(job);
    }
    // Code for a loop does not probe the stack.
    auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    return code != nullptr && here - code->stackBytes > thread->stackLimit ? code->entry() : nullptr;
  }

  void request(Thread* thread, const Job& job) {
    if (!job.mayBeInstalled() || !isCompilable(*job.record) || !queue_.hasRoomFor(job) || !queue_.start(thread)) return;
    const bool isWaiting = queue_.add(job);
    if (isWaiting && (!flags::BackgroundCompilation || !flags::UseInterpreter)) queue_.await(thread, job);
  }

  CompilationReport reportOn(Thread* thread, Method* method) {
    CompilationReport report;
    if (method->kind != MethodKind::kBytecode || method->holder->state == ClassState::kLoaded) {
      report.failure = method->kind != MethodKind::kBytecode ? "it has no bytecode" : "its class is not linked";
      return report;
    }
    if (!queue_.start(thread)) {
      report.failure = "the compiler's thread cannot start";
      return report;
    }
    const Handle<> keepAlive(thread, method->version->loader->ephemeronKey());
    const Job job{.record = &CompilerRecord::of(method), .report = &report};
    queue_.add(job);
    queue_.await(thread, job);
    return report;
  }

  void visitStrongRoots(gc::CollectionKind /*kind*/, gc::RootVisitor& visitor) override {
    visitCompilationRoots(visitor);
  }

  void sweep(gc::CollectionKind /*kind*/, const gc::Liveness& /*liveness*/, bool classesUnloading) override {
    if (!classesUnloading) return;
    queue_.forgetUnloading();
    CompilerRecord::forgetUnloading();
    forgetFinalsOfUnloadingClasses();
  }

  // Code keeps no list of the final fields that it trusts, since this hardly ever happens.
  void classRedefined(Class* type) override {
    if (noteWritesOfLatestVersion(type)) invalidateAllCode();
  }

  void vmExiting() override {
    if (!flags::CITime) return;
    printOutput(describeCompilerTimes() +
                fmt::format("\n  Methods called          : {:8}\n    Ran compiled          : {:8} ({:.1f}%)\n",
                            calledMethods_.load(), queue_.compiledMethods(),
                            100.0 * queue_.compiledMethods() / std::max(calledMethods_.load(), 1U)));
  }

 private:
  static uint32_t threshold() { return std::max<int64_t>(flags::CompileThreshold, 1); }
  // Under stress, each method has its own, up to twice the usual one.
  static uint32_t thresholdOf(const Method* method) {
    return Stress::isOn() ? 1 + Stress(method->selector).below(2 * threshold()) : threshold();
  }

  static const CompiledCode* findLoopEntry(const Job& job) {
    Locked locked(compilerLock);
    return findCode(job);
  }

  static bool isCompilable(CompilerRecord& record) {
    if (record.whyNotCompilable != nullptr) return false;
    if (!record.isExcluded) return true;
    record.whyNotCompilable = "excluded by CompileCommand";
    if (logsCompilations()) {
      logCompilation(fmt::format("made not compilable on all levels  {} ({} bytes)   {}", logNameOf(record.method),
                                 record.method->code().size(), record.whyNotCompilable.load()));
    }
    return false;
  }

  CompileQueue queue_;
  std::atomic<uint32_t> calledMethods_ = 0;
};

Policy* policy = nullptr;

}  // namespace

CompilationReport reportOnMethod(Thread* thread, Method* method) {
  if (policy != nullptr) return policy->reportOn(thread, method);
  CompilationReport report;
  report.failure = "the compiler is off";
  return report;
}

void install() {
  if (*flags::CompileCommand != '\0') printOutput(compileCommands().parse(flags::CompileCommand));
  policy = new Policy;
  addObserver(&codeCacheObserver());  // first, since it needs the records of the methods that are unloading
  addObserver(policy);
  requestCompilation = [](Thread* thread, const Job& job) { policy->request(thread, job); };
  interp::setCompiler(policy);
}

}  // namespace tosca::jit
