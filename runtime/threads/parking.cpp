#include "runtime/threads/parking.h"

#include <sched.h>

#include <cassert>

#include "runtime/library/threads.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"
#include "runtime/objects/thread_fields.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread_details.h"

namespace tosca {
namespace {

void blockUntil(Thread* thread, ThreadStatus status, Deadline deadline, FunctionRef<bool()> isOver) {
  assert(thread->details->monitor == nullptr && "its one event serves one wait at a time");
  thread->details->waitedCount++;
  setStatus(thread, status);
  while (!isOver() && !deadline.hasPassed()) {
    SafeScope safe(thread);
    thread->details->event.wait(deadline);
  }
  setStatus(thread, ThreadStatus::kRunnable);
}

void pauseFor(uint64_t cycles) {
  for (const uint64_t start = __builtin_ia32_rdtsc(); __builtin_ia32_rdtsc() - start < cycles;) __builtin_ia32_pause();
}

// Whoever has released a lock of java.util.concurrent may take it again before the thread that it has woken. If the two
// then took turns, the lock's cache line would change processors each time. So the woken one lets the other do a batch.
void stayAwayFromBusyLock(Thread* thread) {
  constexpr int kLooks = 4;
  constexpr uint64_t kCyclesBetweenLooks = 100;
  constexpr uint64_t kBatchCycles = 15'000;
  Object* blocker = readField(library::Thread::parkBlocker, thread->javaThread);
  const Class* type = loadedClass(library::kAbstractOwnableSynchronizer);
  if (blocker == nullptr || type == nullptr || !isInstance(blocker, type)) return;
  for (int look = 0; look < kLooks; look++, pauseFor(kCyclesBetweenLooks)) {
    if (readField(library::AbstractOwnableSynchronizer::exclusiveOwnerThread, blocker) == nullptr) continue;
    const SafeScope safe(thread);
    return pauseFor(kBatchCycles);
  }
}

}  // namespace

void park(Thread* thread, bool isAbsolute, int64_t time) {
  std::atomic<bool>& permit = thread->details->permit;
  if (permit.exchange(false) || time < 0) return;
  Deadline deadline = Deadline::never();
  if (isAbsolute) {
    deadline = Deadline::atEpochMillis(time);
  } else if (time != 0) {
    deadline = Deadline::afterNanos(time);
  }
  blockUntil(thread, deadline.isNever() ? ThreadStatus::kParked : ThreadStatus::kParkedTimed, deadline,
             [&] { return permit.exchange(false) || isInterrupted(thread); });
  stayAwayFromBusyLock(thread);
}

void unpark(Object* javaThread) {
  Thread* thread = javaThread != nullptr ? threadOfObject(javaThread) : nullptr;
  if (thread != nullptr && !thread->details->permit.exchange(true)) thread->details->event.signal();
}

// An interrupt grants the permit too: the flag may be cleared again before the thread parks.
void wakeInterrupted(Object* javaThread) {
  if (Thread* thread = threadOfObject(javaThread)) {
    thread->details->permit = true;
    thread->details->event.signal();
  }
}

bool sleepNanos(Thread* thread, int64_t nanos) {
  if (nanos == 0) {
    SafeScope safe(thread);
    sched_yield();
  } else {
    blockUntil(thread, ThreadStatus::kSleeping, Deadline::afterNanos(nanos), [&] { return isInterrupted(thread); });
  }
  if (!isInterrupted(thread)) return true;
  setInterrupted(thread, false);
  return false;
}

void sendException(Thread* target, Object* exception) {
  target->details->stopReason = exception;
  target->pollRequested = 1;
  setInterrupted(target, true);
  wakeInterrupted(target->javaThread);
}

}  // namespace tosca
