// The jobs that wait for the compiler, and the one thread that does them.
#pragma once

#include <atomic>
#include <vector>

#include "jit/driver/pipeline.h"
#include "runtime/threads/event.h"

namespace tosca::jit {

// A round of a loop counts as this share of a call, since it is that much less work on the whole.
constexpr uint32_t kBackEdgesPerCall = 8;

class CompileQueue {
 public:
  // Starts the thread, unless it runs. False if it cannot.
  bool start(Thread* thread);
  // Once the code cache has been full, compiling waits until a good part of it is free again. Only the
  // successor of counting code does not.
  bool hasRoomFor(const Job& job) const;

  // A method waits at most once for its entry, and once for a loop. False if its code is up to date.
  bool add(const Job& job);
  // Until the job has been done, or has failed. May collect.
  void await(Thread* thread, const Job& job);

  // With the world stopped.
  void forgetUnloading();

  // How many have had code at some time.
  uint32_t compiledMethods() const { return compiledMethods_; }

 private:
  bool isPending(const Job& job) const;
  [[noreturn]] void serve(Thread* thread);
  Job takeHottest();
  Outcome attempt(Thread* thread, const Job& job);
  void makeRoom(Thread* thread);
  void finish(const Job& job, Outcome outcome);

  std::vector<Job> waiting_;  // these three are under compilerLock
  Job current_;
  uint32_t compiledMethods_ = 0;
  Event work_;
  std::atomic<uint32_t> finishedJobs_ = 0;  // the futex on which await() sleeps
  std::atomic<uint32_t> waiters_ = 0;
  std::atomic<bool> isStarted_ = false;
  size_t roomBelow_ = SIZE_MAX;  // bytes of code in use
};

}  // namespace tosca::jit
