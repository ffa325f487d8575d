#include "jit/driver/compile_queue.h"

#include <algorithm>

#include "interp/tiering/transfer/tiering.h"
#include "jit/code/code_cache.h"
#include "runtime/base/log.h"
#include "runtime/interfaces/activity.h"
#include "runtime/objects/loader.h"
#include "runtime/spaces/code_space.h"
#include "runtime/threads/safepoint.h"

namespace tosca::jit {

namespace {

// A compilation starts again if an assumption fails meanwhile, or a method that it inlines cannot be compiled.
constexpr int kMostAttempts = 8;
constexpr size_t kLargestMethodBytes = size_t{4} << 20;  // of machine code, give or take
// After the code cache has been full, one part in so many must be free. Otherwise it would be full again at once.
constexpr size_t kPartToFree = 8;
constexpr size_t kCompilerStackBytes = size_t{2} << 20;

bool& queuedFlagOf(const Job& job) {
  return job.entryBci == kMethodEntry ? job.record->isQueued : job.record->isLoopQueued;
}

// Methods go on counting while they wait, so the one with the highest count is the one that is costing most.
uint32_t urgencyOf(const Job& job) {
  if (job.report != nullptr) return UINT32_MAX;
  // Counting code is slow while it waits for its successor. Other code can wait until the compiler is idle.
  if (const CompiledCode* code = findCode(job)) return code->stage == Stage::kCounting ? UINT32_MAX - 1 : 0;
  const interp::Profile* profile = interp::profileOf(job.record->method);
  return profile->calls + profile->backEdges / kBackEdgesPerCall;
}

}  // namespace

bool CompileQueue::start(Thread* thread) {
  const bool wasStarted = isStarted_.exchange(true);
  if (wasStarted) return true;
  auto body = [](Thread* own, void* self) { static_cast<CompileQueue*>(self)->serve(own); };
  const bool runs = startThread(thread, nullptr, "Compiler Thread", kCompilerStackBytes, body, this) != nullptr;
  isStarted_ = runs;
  return runs;
}

bool CompileQueue::hasRoomFor(const Job& job) const {
  if (codeBytesUsed(CodeRegion::kCompiled) <= roomBelow_) return true;
  Locked locked(compilerLock);
  const CompiledCode* code = findCode(job);
  return code != nullptr && code->stage == Stage::kCounting;
}

bool CompileQueue::add(const Job& job) {
  {
    Locked locked(compilerLock);
    if (job.report != nullptr) {
      waiting_.push_back(job);
    } else if (const CompiledCode* code = findCode(job); code != nullptr && code->step == job.record->steps) {
      return false;
    } else if (!queuedFlagOf(job)) {
      queuedFlagOf(job) = true;
      waiting_.push_back(job);
    }
  }
  work_.signal();
  return true;
}

bool CompileQueue::isPending(const Job& job) const {
  Locked locked(compilerLock);
  if (job.report == nullptr) return queuedFlagOf(job);
  return current_.report == job.report || std::ranges::count(waiting_, job.report, &Job::report) != 0;
}

void CompileQueue::await(Thread* thread, const Job& job) {
  waiters_++;
  while (true) {
    // Read first, so that a job which ends after the test keeps the futex from sleeping.
    const uint32_t finished = finishedJobs_;
    if (!isPending(job)) break;
    SafeScope safe(thread);
    futexWait(finishedJobs_, finished);
  }
  waiters_--;
}

void CompileQueue::forgetUnloading() {
  std::erase_if(waiting_, [](const Job& job) { return job.record->method->version->loader->isUnloading(); });
}

void CompileQueue::serve(Thread* thread) {
  const ActivityScope activity(Activity::kCompilation);
  while (true) {
    const int64_t idleNanos = endProbations(thread);
    const Job job = takeHottest();
    if (job.record == nullptr) {
      SafeScope safe(thread);
      work_.wait(idleNanos == INT64_MAX ? Deadline::never() : Deadline::afterNanos(idleNanos));
      continue;
    }
    const Handle<> keepAlive(thread, job.record->method->version->loader->ephemeronKey());
    const bool isWanted = job.report != nullptr || (hasRoomFor(job) && job.record->whyNotCompilable == nullptr);
    const Outcome outcome = isWanted ? attempt(thread, job) : Outcome::kFailed;
    finish(job, outcome);
  }
}

// With no record, if none waits.
Job CompileQueue::takeHottest() {
  Locked locked(compilerLock);
  if (waiting_.empty()) return {};
  const auto hottest = std::ranges::max_element(waiting_, {}, urgencyOf);
  current_ = *hottest;
  *hottest = waiting_.back();
  waiting_.pop_back();
  return current_;
}

Outcome CompileQueue::attempt(Thread* thread, const Job& job) {
  Outcome outcome = Outcome::kTryAgain;
  for (int i = 0; i < kMostAttempts && outcome == Outcome::kTryAgain; i++) {
    outcome = job.report != nullptr || job.mayBeInstalled() ? compile(thread, job) : Outcome::kFailed;
  }
  if (outcome == Outcome::kNoRoom) makeRoom(thread);
  return outcome;
}

void CompileQueue::makeRoom(Thread* thread) {
  const size_t used = codeBytesUsed(CodeRegion::kCompiled);
  const size_t capacity = codeCapacity(CodeRegion::kCompiled);
  // If the process is short of memory, and not the cache, the method simply gets hot again later.
  const bool isFull = used + std::min(capacity, kLargestMethodBytes) >= capacity;
  if (isFull) {
    const bool isFirstTime = roomBelow_ == SIZE_MAX;
    roomBelow_ = used - used / kPartToFree;
    if (isFirstTime) {
      logLine(Log::kCodeCache, "CodeCache is full. Compiler has been disabled.", LogLevel::kWarning);
      logLine(Log::kCodeCache,
              "Try increasing the code cache size using -XX:ReservedCodeCacheSize=", LogLevel::kWarning);
    }
  }
  StoppedWorld stopped(thread);
  freeRetiredCode();
}

void CompileQueue::finish(const Job& job, Outcome outcome) {
  {
    Locked locked(compilerLock);
    current_ = {};
    if (job.report == nullptr) queuedFlagOf(job) = false;
    if (outcome == Outcome::kInstalled && !job.record->hasRunCompiled) {
      job.record->hasRunCompiled = true;
      compiledMethods_++;
    }
  }
  finishedJobs_++;
  if (waiters_ != 0) futexWakeAll(finishedJobs_);
}

}  // namespace tosca::jit
