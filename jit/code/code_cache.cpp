#include "jit/code/code_cache.h"

#include <unordered_map>

#include "interp/profile.h"
#include "interp/tiering.h"
#include "jit/code/stubs.h"
#include "runtime/base/flags.h"
#include "runtime/memory/allocation.h"
#include "runtime/objects/known.h"
#include "runtime/objects/loader.h"
#include "runtime/threads/log.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walk.h"

namespace tosca::jit {

namespace {

using Status = CompiledCode::Status;

// Searching all stacks is worth it for this much.
constexpr size_t kRetiredBytesToFree = size_t{256} << 10;

constinit KnownField<Object*> callSiteTarget{"java/lang/invoke/CallSite", "target"};

// Changes under compilerLock, or with the world stopped.
struct Cache {
  std::vector<CompiledCode*> all;
  std::vector<CompiledCode*> withYoungObjects;
  // By the class that an assumption is about; null for call sites.
  std::unordered_map<const Class*, std::vector<CompiledCode*>> dependents;
  size_t retiredBytes = 0;
  uint32_t searches = 0;
};

Cache& cache() {
  static auto* const instance = new Cache;
  return *instance;
}

bool holdsAssumptions(CompiledCode& code) {
  return std::ranges::all_of(code.assumptions, [&](const Assumption& assumption) {
    switch (assumption.kind) {
      case Assumption::Kind::kNoSubclass: return !assumption.type->hasSubclass;
      case Assumption::Kind::kNotOverridden: return !assumption.method->isOverridden;
      default: return callSiteTarget.get(code.objects()[assumption.callSite]) == code.objects()[assumption.target];
    }
  });
}

bool hasYoungObjects(CompiledCode* code) {
  return std::ranges::any_of(code->objects(), [](const Object* object) { return heap().isYoung(object); });
}

void retire(CompiledCode& code) {
  if (code.status != Status::kInUse) return;
  code.status = Status::kRetired;
  cache().retiredBytes += code.end - code.begin;
  compilerTotals.invalidated++;
  if (flags::PrintCompilation) printOutput(describeCompilation(code.job, code.id) + "   made not entrant\n");

  // The interpreter gets some time to see what has changed, and more each time.
  MethodRecord& record = *code.job.record;
  if (record.method->holder->loader->isUnloading()) return;
  interp::Profile& profile = *interp::Profile::of(record.method);
  record.backEdgesBefore = profile.backEdges;
  if (code.job.entryBci != kMethodEntry) {
    std::erase(record.loopEntries, &code);
    return;
  }
  uint32_t wait = flags::UseInterpreter ? flags::CompileThreshold * std::min(record.wrongGuesses + 1, 8U) / 4 : 0;
  profile.notifyAtCalls = profile.calls + 1 + wait;
  record.method->compiledCode = nullptr;
  interp::useInterpreter(record.method);
  redirectCallers(record);
}

template <typename Action>
void forEachCompiledFrame(Thread* thread, Action action) {
  for (FrameWalker frames(thread); !frames.done(); frames.next()) {
    const Frame& frame = frames.frame();
    if (frame.code->kind == Code::Kind::kCompiled) action(*static_cast<CompiledCode*>(frame.code), frame);
  }
}

void markInvalid(CompiledCode& code) {
  retire(code);
  code.status = Status::kInvalid;
}

// No frame will run the rest of invalid code, so what follows a return address can be overwritten.
void patchInvalidFrames() {
  forEachThread([](Thread* thread) {
    forEachCompiledFrame(thread, [](const CompiledCode& code, const Frame& frame) {
      if (code.status != Status::kInvalid || !code.siteOf(frame).resumes()) return;
      auto* call = reinterpret_cast<uint8_t*>(frame.pc());
      auto displacement = static_cast<int32_t>(compilerStubs().deoptimizeOnReturn - (frame.pc() + kCallBytes));
      call[0] = 0xE8;
      std::memcpy(call + 1, &displacement, sizeof displacement);
    });
  });
}

// Calls action(code) once for each that has a frame.
template <typename Action>
void searchStacks(Action action) {
  uint32_t search = ++cache().searches;
  forEachThread([&](Thread* thread) {
    forEachCompiledFrame(thread, [&](CompiledCode& code, const Frame& /*frame*/) {
      if (std::exchange(code.seenOnStack, search) != search) action(code);
    });
  });
}

template <typename Predicate>
void freeCodeIf(Predicate isDead) {
  Cache& all = cache();
  auto dead = std::ranges::partition(all.all, [&](CompiledCode* code) { return !isDead(*code); });
  if (dead.empty()) return;
  std::ranges::sort(dead);
  auto isGoing = [&](CompiledCode* code) { return std::ranges::binary_search(dead, code); };
  std::erase_if(all.withYoungObjects, isGoing);
  unlinkDirectCalls(dead);
  for (auto entry = all.dependents.begin(); entry != all.dependents.end();) {
    std::erase_if(entry->second, isGoing);
    entry = entry->second.empty() ? all.dependents.erase(entry) : std::next(entry);
  }
  for (CompiledCode* code : dead) {
    retire(*code);
    code->destroy();
  }
  all.all.erase(dead.begin(), dead.end());
}

class CacheObserver final : public Observer {
 public:
  void classAdded(Thread* thread, Class* added) override {
    recheck(thread, [&](auto visit) { added->forEachSupertype(visit); });
  }

  void callSiteChanged(Thread* thread, Object* /*callSite*/) override {
    recheck(thread, [](auto visit) { visit(nullptr); });
  }

  void deoptimizeTopFrames() override {
    forEachThread([](Thread* thread) {
      JavaWalker top(thread);
      if (!top.done() && top.frame().code->kind == Code::Kind::kCompiled) {
        markInvalid(*static_cast<CompiledCode*>(top.frame().code));
      }
    });
    patchInvalidFrames();
  }

  void visitStrongRoots(gc::CollectionKind kind, gc::RootVisitor& visitor) override {
    if (kind == gc::CollectionKind::kYoung) return visitObjects(cache().withYoungObjects, visitor);
    // Showing copies keeps the objects alive. The slots themselves are updated once, with the weak roots.
    searchStacks([&](CompiledCode& code) {
      for (Object* copy : code.objects()) visitor.visit(&copy);
    });
  }

  void sweep(gc::CollectionKind kind, const gc::Liveness& liveness, bool /*classesUnloading*/) override {
    if (kind == gc::CollectionKind::kYoung) return;
    auto isLive = [&](const Object* object) { return liveness.isLive(object); };
    freeCodeIf([&](CompiledCode& code) { return !std::ranges::all_of(code.objects(), isLive); });
  }

  void visitWeakRoots(gc::CollectionKind kind, gc::RootVisitor& visitor) override {
    if (kind != gc::CollectionKind::kYoung) visitObjects(cache().all, visitor);
  }

  void collectionFinished(const gc::CollectionReport& report) override {
    std::erase_if(cache().withYoungObjects, [](CompiledCode* code) { return !hasYoungObjects(code); });
    if (cache().retiredBytes > (report.kind == gc::CollectionKind::kYoung ? kRetiredBytesToFree : 0)) freeRetiredCode();
  }

 private:
  static void visitObjects(const std::vector<CompiledCode*>& codes, gc::RootVisitor& visitor) {
    for (CompiledCode* code : codes) {
      for (Object*& object : code->objects()) visitor.visit(&object);
    }
  }

  // Nearly always nothing has failed, and the world need not stop.
  template <typename ForEachKey>
  static void recheck(Thread* thread, ForEachKey forEachKey) {
    auto forEachBroken = [&](auto action) {
      Locked locked(compilerLock);
      forEachKey([&](const Class* key) {
        auto entry = cache().dependents.find(key);
        if (entry == cache().dependents.end()) return;
        for (CompiledCode* code : entry->second) {
          if (code->status != Status::kInvalid && !holdsAssumptions(*code)) action(*code);
        }
      });
    };
    bool isAnyBroken = false;
    forEachBroken([&](CompiledCode& /*code*/) { isAnyBroken = true; });
    if (!isAnyBroken) return;
    StoppedWorld stopped(thread);
    forEachBroken([](CompiledCode& code) {
      // Code that trusts a call site which keeps changing would be compiled over and over.
      if (code.status == Status::kInUse && std::ranges::count(code.assumptions, nullptr, &Assumption::type) != 0) {
        code.job.record->wrongGuesses++;
      }
      markInvalid(code);
    });
    patchInvalidFrames();
  }
};

}  // namespace

bool installCode(CompiledCode* code) {
  Locked hierarchy(hierarchyLock);
  Locked locked(compilerLock);
  if (!holdsAssumptions(*code)) {
    code->destroy();
    return false;
  }
  cache().all.push_back(code);
  linkDirectCalls(*code);
  if (hasYoungObjects(code)) cache().withYoungObjects.push_back(code);
  for (const Assumption& assumption : code->assumptions) {
    std::vector<CompiledCode*>& dependents = cache().dependents[assumption.type];
    if (dependents.empty() || dependents.back() != code) dependents.push_back(code);
  }
  MethodRecord& record = *code->job.record;
  if (code->job.entryBci != kMethodEntry) {
    record.loopEntries.push_back(code);
  } else {
    record.compiledBytes = code->hotBytes;
    record.method->compiledCode = code;
    interp::useCompiledCode(record.method, code->entry());
    redirectCallers(record);
  }
  return true;
}

void noteWrongGuess(CompiledCode& code, Trap trap) {
  MethodRecord::of(trap.method).noteTrap(trap.bci, trap.reason);
  Locked locked(compilerLock);
  if (code.status == Status::kInUse) code.job.record->wrongGuesses++;
  retire(code);
}

void invalidate(CompiledCode& code) {
  markInvalid(code);
  patchInvalidFrames();
}

void invalidateFramesOf(Thread* thread) {
  forEachCompiledFrame(thread, [](CompiledCode& code, const Frame& /*frame*/) { markInvalid(code); });
  patchInvalidFrames();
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
