#include "jit/code/code_cache.h"

#include <vector>

#include "interp/shared/stubs/serialization.h"
#include "interp/tiering/feedback/profile.h"
#include "interp/tiering/transfer/tiering.h"
#include "jit/code/dependents.h"
#include "jit/code/patching.h"
#include "jit/code/probation.h"
#include "jit/code/recompilation.h"
#include "jit/code/stubs.h"
#include "jit/support/compilation_log.h"
#include "runtime/base/flags.h"
#include "runtime/memory/allocation.h"
#include "runtime/objects/loader.h"
#include "runtime/threads/all_stacks.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walk.h"

namespace tosca::jit {

namespace {

using Status = CompiledCode::Status;

// Searching all stacks is worth it for this much.
constexpr size_t kRetiredBytesToFree = size_t{256} << 10;

// After its code is retired, a method is interpreted for a quarter of the threshold for each failure so far, so that
// the profile sees what has changed. This is the most quarters.
constexpr uint32_t kLongestWait = 8;

// Changes under compilerLock, or with the world stopped.
struct Cache {
  std::vector<CompiledCode*> all;
  std::vector<CompiledCode*> withCoveredObjects;  // by the next partial collection
  Dependents dependents;
  Probations probations;
  size_t retiredBytes = 0;
  uint32_t searches = 0;         // of the stacks
  bool refusesNextCode = false;  // its compilation may have begun before invalidateAllCode()
};

Cache& cache() {
  static auto* const instance = new Cache;
  return *instance;
}

bool hasCoveredObjects(CompiledCode* code) {
  return std::ranges::any_of(code->objects(), [](const Object* object) { return heap().partialCovers(object); });
}

void retire(CompiledCode& code) {
  if (code.status != Status::kInUse) return;
  code.status = Status::kRetired;
  cache().retiredBytes += code.end - code.begin;
  compilerTotals.invalidated++;
  if (logsCompilations()) logCompilation(describeCompilation(code.job, code.id) + "   made not entrant");

  CompilerRecord& record = *code.job.record;
  if (record.method->version->loader->isUnloading()) return;
  interp::Profile& profile = *interp::profileOf(record.method);
  record.backEdgesBefore = profile.backEdges;
  if (code.job.entryBci != kMethodEntry) {
    std::erase(record.loopEntries, &code);
    return;
  }
  const uint32_t failures = std::min(record.failedSpeculations + record.relinkings + 1, kLongestWait);
  const uint32_t wait = flags::UseInterpreter ? flags::CompileThreshold * failures / 4 : 0;
  profile.notifyAtCalls = profile.calls + 1 + wait;
  record.code = nullptr;
  interp::useInterpreter(record.method);
  redirectCallers(record.method);
}

// The world is stopped. No frame will run the rest of invalid code, so what follows each of its return addresses can be
// overwritten, and its frames need not be found.
void markInvalid(CompiledCode& code) {
  retire(code);
  if (std::exchange(code.status, Status::kInvalid) == Status::kInvalid) return;
  for (const DeoptimizationPoint& point : code.metadata.points) {
    if (point.resumes()) writeCall(code.begin + point.pcOffset, compilerStubs().deoptimizeOnReturn);
  }
}

// After markInvalid(), and before the world goes on: no processor may run what it fetched earlier.
void publishPatches() { interp::serializeProcessors(); }

// Calls action(code) once for each that has a frame.
template <typename Action>
void searchStacks(Action action) {
  uint32_t search = ++cache().searches;
  forEachFrame([&](const Frame& frame) {
    if (frame.code->kind != Code::Kind::kCompiled) return;
    auto& code = *static_cast<CompiledCode*>(frame.code);
    if (std::exchange(code.seenOnStack, search) != search) action(code);
  });
}

template <typename Predicate>
void freeCodeIf(Predicate isDead) {
  Cache& all = cache();
  auto dead = std::ranges::partition(all.all, [&](CompiledCode* code) { return !isDead(*code); });
  if (dead.empty()) return;
  std::ranges::sort(dead);
  auto isGoing = [&](CompiledCode* code) { return std::ranges::binary_search(dead, code); };
  std::erase_if(all.withCoveredObjects, isGoing);
  all.probations.forgetIf(isGoing);
  all.dependents.forgetIf(isGoing);
  unlinkDirectCalls(dead);
  for (CompiledCode* code : dead) {
    retire(*code);
    code->destroy();
  }
  all.all.erase(dead.begin(), dead.end());
}

class CacheObserver final : public Observer {
 public:
  void classAdded(Thread* thread, Class* added) override {
    recheck(thread, [&](Dependents::Visitor visit) {
      added->forEachSupertype([&](const Class* type) { cache().dependents.forEachOnClass(type, visit); });
    });
  }

  void callSiteChanged(Thread* thread, Object* callSite) override {
    const Handle<> changed(thread, callSite);  // stopping the world may wait for a collection
    recheck(thread, [&](Dependents::Visitor visit) { cache().dependents.forEachOnCallSite(changed.get(), visit); });
  }

  // Only a @Scoped method reads a value that another thread changes without synchronising.
  void deoptimizeTopFrames() override {
    auto isScoped = [](const Method* method) { return method->has(classfile::VmAnnotation::kScoped); };
    forEachThread([&](Thread* thread) {
      JavaWalker top(thread);
      if (top.done() || top.frame().code->kind != Code::Kind::kCompiled) return;
      auto& code = *static_cast<CompiledCode*>(top.frame().code);
      if (isScoped(code.job.record->method) || std::ranges::any_of(code.absorbedMethods, isScoped)) markInvalid(code);
    });
    publishPatches();
  }

  void methodsChanged(std::span<Method* const> methods) override {
    auto isAmong = [&](Method* method) { return std::ranges::binary_search(methods, method); };
    for (CompiledCode* code : cache().all) {
      if (isAmong(code->job.record->method) || std::ranges::any_of(code->absorbedMethods, isAmong)) markInvalid(*code);
    }
    for (const Method* method : methods) redirectCallers(method);
    publishPatches();
  }

  void visitStrongRoots(gc::CollectionKind kind, gc::RootVisitor& visitor) override {
    if (kind == gc::CollectionKind::kPartial) return updateObjects(cache().withCoveredObjects, visitor);
    // Showing copies keeps the objects alive. The slots themselves are updated once, with the weak roots.
    searchStacks([&](CompiledCode& code) {
      for (Object* copy : code.objects()) visitor.visit(&copy);
    });
  }

  void sweep(gc::CollectionKind kind, const gc::Liveness& liveness, bool /*classesUnloading*/) override {
    if (kind == gc::CollectionKind::kPartial) return;
    auto isLive = [&](const Object* object) { return liveness.isLive(object); };
    freeCodeIf([&](CompiledCode& code) { return !std::ranges::all_of(code.objects(), isLive); });
  }

  void visitWeakRoots(gc::CollectionKind kind, gc::RootVisitor& visitor) override {
    if (kind != gc::CollectionKind::kPartial) updateObjects(cache().all, visitor);
  }

  void collectionFinished(const gc::CollectionReport& report) override {
    std::erase_if(cache().withCoveredObjects, [](CompiledCode* code) { return !hasCoveredObjects(code); });
    if (cache().retiredBytes > (report.kind == gc::CollectionKind::kPartial ? kRetiredBytesToFree : 0))
      freeRetiredCode();
  }

 private:
  static void updateObjects(const std::vector<CompiledCode*>& codes, gc::RootVisitor& visitor) {
    for (CompiledCode* code : codes) {
      cache().dependents.noteObjectsMoving(*code);
      for (Object*& object : code->objects()) visitor.visit(&object);
    }
  }

  // Nearly always nothing has failed, and the world need not stop.
  static void recheck(Thread* thread, FunctionRef<void(Dependents::Visitor)> forEachDependent) {
    auto forEachBroken = [&](auto action) {
      Locked locked(compilerLock);
      forEachDependent([&](CompiledCode& code) {
        if (code.status != Status::kInvalid && !holdsAssumptions(code)) action(code);
      });
    };
    bool isAnyBroken = false;
    forEachBroken([&](CompiledCode& /*code*/) { isAnyBroken = true; });
    if (!isAnyBroken) return;
    StoppedWorld stopped(thread);
    forEachBroken([](CompiledCode& code) {
      // Code that trusts a call site which keeps changing would be compiled over and over.
      if (code.status == Status::kInUse && trustsChangedCallSite(code)) code.job.record->relinkings++;
      markInvalid(code);
    });
    publishPatches();
  }
};

}  // namespace

CompiledCode* findCode(const Job& job) {
  if (job.entryBci == kMethodEntry) return job.record->code;
  for (CompiledCode* code : job.record->loopEntries) {
    if (code->job.entryBci == job.entryBci && code->job.heldLocks == job.heldLocks) return code;
  }
  return nullptr;
}

bool installCode(CompiledCode* code) {
  Locked hierarchy(hierarchyLock);  // so that no assumption fails between this check and the code's being listed
  Locked locked(compilerLock);
  auto hasChanged = [](const Method* method) { return method->isInterpretedOnly || !method->isCurrent(); };
  if (std::exchange(cache().refusesNextCode, false) || !holdsAssumptions(*code) || !code->job.mayBeInstalled() ||
      std::ranges::any_of(code->absorbedMethods, hasChanged)) {
    code->destroy();
    return false;
  }
  cache().all.push_back(code);
  linkDirectCalls(*code);
  interp::prepareToRun(code->begin, code->end);
  if (hasCoveredObjects(code)) cache().withCoveredObjects.push_back(code);
  cache().dependents.add(*code);
  if (code->isCautious) cache().probations.begin(*code);
  CompilerRecord& record = *code->job.record;
  if (CompiledCode* older = findCode(code->job)) retire(*older);
  if (code->job.entryBci != kMethodEntry) {
    record.loopEntries.push_back(code);
  } else {
    if (code->stage == Stage::kFirst) record.compiledBytes = code->hotBytes;
    record.code = code;
    interp::useCompiledCode(record.method, code->entry());
    redirectCallers(record.method);
  }
  return true;
}

void noteTrap(CompiledCode& code, Trap trap) {
  const bool isForced = code.forcedExits.excusesTrap(code.id);
  if (isForced || trap.isExpected) return;
  CompilerRecord::of(trap.method).noteTrap(trap.bci, trap.reason);
  Locked locked(compilerLock);
  if (code.status == Status::kInUse) noteFailure(code);
  retire(code);
}

int64_t endProbations(Thread* thread) {
  auto nanosLeft = [] {
    Locked locked(compilerLock);
    return cache().probations.nanosLeft();
  };
  if (const int64_t left = nanosLeft(); left > 0) return left;
  {
    StoppedWorld stopped(thread);
    for (CompiledCode* code : cache().probations.endExpired()) markInvalid(*code);
    publishPatches();
  }
  return std::max<int64_t>(nanosLeft(), 0);
}

void invalidate(CompiledCode& code) {
  markInvalid(code);
  publishPatches();
}

void invalidateAllCode() {
  for (CompiledCode* code : cache().all) markInvalid(*code);
  publishPatches();
  cache().refusesNextCode = true;
}

void invalidateFramesOf(Thread* thread) {
  for (FrameWalker frames(thread); !frames.done(); frames.next()) {
    if (frames.frame().code->kind == Code::Kind::kCompiled)
      markInvalid(*static_cast<CompiledCode*>(frames.frame().code));
  }
  publishPatches();
}

void freeRetiredCode() {
  searchStacks([](CompiledCode& /*code*/) {});
  freeCodeIf(
      [](const CompiledCode& code) { return code.status != Status::kInUse && code.seenOnStack != cache().searches; });
  cache().retiredBytes = 0;
}

Observer& codeCacheObserver() {
  static auto* const observer = new CacheObserver;
  return *observer;
}

}  // namespace tosca::jit
