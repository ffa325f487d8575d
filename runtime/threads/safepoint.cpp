// Each thread has one word that says whether it is safe and whether it is asked to stop. Both sides change that word
// atomically, so the thread that stops the world learns exactly which threads it must wait for, and the last of them
// wakes it.
#include "runtime/threads/safepoint.h"

#include "runtime/base/mutex.h"
#include "runtime/threads/thread_details.h"

namespace tosca {
namespace {

// The bits of ThreadDetails::safepointState.
constexpr uint32_t kSafe = 1;
constexpr uint32_t kStopRequested = 2;
constexpr uint32_t kWantsToRun = 4;
constexpr uint32_t kMarked = 8;  // like kSafe, it goes when the word is zeroed

Mutex turnLock;  // unlike other Mutexes, it is waited for only while safe
std::atomic<Thread*> turnOwner = nullptr;
int turnDepth = 0;
int stopDepth = 0;

// Only running threads change the list, so with the world stopped it can be read without the lock.
Mutex listLock;
Thread* firstThread = nullptr;
Thread* lastThread = nullptr;
bool isStopping = false;

std::atomic<uint32_t> stragglers = 0;  // still running; may wrap below zero while they are being counted
std::atomic<uint32_t> resumptions = 0;

void append(Thread* thread) {
  thread->details->previous = lastThread;
  thread->details->next = nullptr;
  (lastThread != nullptr ? lastThread->details->next : firstThread) = thread;
  lastThread = thread;
}

void stopOthers(Thread* self) {
  uint32_t running = 0;
  {
    Locked locked(listLock);
    isStopping = true;
    forEachThread([&](Thread* thread) {
      if (thread == self || (thread->details->safepointState.fetch_or(kStopRequested) & kSafe) != 0) return;
      thread->pollRequested = 1;
      running++;
    });
  }
  stragglers += running;
  while (const uint32_t left = stragglers) futexWait(stragglers, left);
}

// A thread that wants to run is made running here and now, so it gets somewhere before the world next stops.
void resumeOthers() {
  bool anyWaits = false;
  {
    Locked locked(listLock);
    isStopping = false;
    forEachThread([&](Thread* thread) {
      std::atomic<uint32_t>& state = thread->details->safepointState;
      uint32_t old = state;
      while (!state.compare_exchange_weak(old, (old & kWantsToRun) != 0 ? 0 : old & ~kStopRequested)) {
      }
      anyWaits |= (old & kWantsToRun) != 0;
    });
  }
  resumptions++;
  if (anyWaits) futexWakeAll(resumptions);
}

[[gnu::noinline]] void waitToRun(std::atomic<uint32_t>& state) {
  uint32_t old = state;
  while (!state.compare_exchange_weak(old, (old & kStopRequested) != 0 ? old | kWantsToRun : 0)) {
  }
  while (true) {
    const uint32_t seen = resumptions;
    if ((state & kWantsToRun) == 0) return;
    futexWait(resumptions, seen);
  }
}

}  // namespace

void becomeSafe(Thread* thread) {
  const uint32_t old = thread->details->safepointState.fetch_add(kSafe);
  if ((old & kStopRequested) != 0 && --stragglers == 0) futexWakeAll(stragglers);
}

void becomeRunning(Thread* thread) {
  uint32_t expected = kSafe;
  if (!thread->details->safepointState.compare_exchange_strong(expected, 0)) waitToRun(thread->details->safepointState);
}

bool isRunning(const Thread* thread) { return (thread->details->safepointState & kSafe) == 0; }

void markUntilItRuns(Thread* thread) {
  if (!isRunning(thread)) thread->details->safepointState |= kMarked;
}

bool hasNotRunSinceMarked(const Thread* thread) { return (thread->details->safepointState & kMarked) != 0; }

void answerPoll(Thread* thread) {
  ThreadDetails& details = *thread->details;
  thread->pollRequested = 0;
  if ((details.safepointState & kStopRequested) != 0) {
    becomeSafe(thread);
    becomeRunning(thread);
  }
  while (details.isSuspended) {
    SafeScope safe(thread);
    details.event.wait();
  }
  if (details.stopReason != nullptr) thread->pendingException = std::exchange(details.stopReason, nullptr);
}

WorldTurn::WorldTurn(Thread* thread) {
  if (turnOwner != thread) {
    SafeScope safe(thread);
    turnLock.lock();
    turnOwner = thread;
  }
  turnDepth++;
}

WorldTurn::~WorldTurn() {
  if (--turnDepth != 0) return;
  turnOwner = nullptr;
  turnLock.unlock();
}

StoppedWorld::StoppedWorld(Thread* thread) : turn_(thread) {
  if (stopDepth++ == 0) stopOthers(thread);
}

StoppedWorld::~StoppedWorld() {
  if (--stopDepth == 0) resumeOthers();
}

void forEachThread(FunctionRef<void(Thread*)> action) {
  for (Thread* thread = firstThread; thread != nullptr; thread = thread->details->next) action(thread);
}

void listAttachedThread(Thread* thread) {
  Locked turn(turnLock);
  Locked locked(listLock);
  append(thread);
}

void listStartedThread(Thread* thread) {
  Locked locked(listLock);
  thread->details->safepointState = kSafe | (isStopping ? kStopRequested : 0);
  append(thread);
}

void unlistThread(Thread* thread) {
  {
    Locked locked(listLock);
    const ThreadDetails& details = *thread->details;
    (details.previous != nullptr ? details.previous->details->next : firstThread) = details.next;
    (details.next != nullptr ? details.next->details->previous : lastThread) = details.previous;
  }
  becomeSafe(thread);
}

}  // namespace tosca
