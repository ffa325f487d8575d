#include "gc/parallel/workers.h"

#include <immintrin.h>
#include <sched.h>

#include <algorithm>
#include <cassert>
#include <csignal>
#include <string>
#include <thread>

#include "gc/mapping.h"
#include "gc/worker_time.h"

namespace tosca::gc {
namespace {

// Tracing this much takes some milliseconds. For less, starting a thread costs more time and memory than it saves.
constexpr size_t kBytesWorthStarting = 2 * kMegabyte;
// And for less than this, so do waking it and sharing the caches.
constexpr size_t kBytesWorthWaking = 512 * kKilobyte;
constexpr size_t kStackBytes = 256 * kKilobyte;

}  // namespace

Workers::~Workers() {
  {
    const std::scoped_lock locked(lock_);
    isEnding_ = true;
  }
  hasWork_.notify_all();
  for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
}

unsigned Workers::hireFor(size_t bytes) {
  const auto worth = [&](size_t bytesEach) {
    return usesAll_ ? most_ : std::clamp<size_t>(bytes / bytesEach, 1, most_);
  };
  while (threads_.size() + 1 < worth(kBytesWorthStarting) && startThread()) {
  }
  return std::min(worth(kBytesWorthWaking), threads_.size() + 1);
}

bool Workers::startThread() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);  // for the crash report
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  const auto body = [](void* self) -> void* {
    static_cast<Workers*>(self)->serve();
    return nullptr;
  };
  pthread_t thread{};
  const bool hasStarted = pthread_attr_setstacksize(&attributes, kStackBytes) == 0 &&
                          pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
                          pthread_create(&thread, &attributes, body, this) == 0;
  pthread_attr_destroy(&attributes);
  if (!hasStarted) return false;
  threads_.push_back(thread);
  pthread_setname_np(thread, ("GC Thread#" + std::to_string(threads_.size())).c_str());
  return true;
}

void Workers::run(unsigned count, const std::function<void(unsigned)>& task) {
  assert(count >= 1 && count <= threads_.size() + 1 && "each has a thread, so that tasks may wait for each other");
  if (count == 1) return task(0);
  std::unique_lock locked(lock_);
  task_ = &task;
  unstarted_ = unfinished_ = count - 1;
  locked.unlock();
  hasWork_.notify_all();
  task(0);
  locked.lock();
  isDone_.wait(locked, [this] { return unfinished_ == 0; });
}

void Workers::serve() {
  std::unique_lock locked(lock_);
  while (true) {
    hasWork_.wait(locked, [this] { return unstarted_ != 0 || isEnding_; });
    if (isEnding_) return;
    const unsigned index = unstarted_--;
    locked.unlock();
    (*task_)(index);
    reportWorkerTime();
    locked.lock();
    if (--unfinished_ == 0) isDone_.notify_one();
  }
}

void backOff(unsigned attempt) {
  constexpr unsigned kSpins = 200;
  constexpr unsigned kYields = 200;
  if (attempt < kSpins) {
    _mm_pause();
  } else if (attempt < kSpins + kYields) {
    sched_yield();
  } else {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

}  // namespace tosca::gc
