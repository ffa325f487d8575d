#include "runtime/threads/thread_stack.h"

#include <algorithm>

#include "runtime/objects/access.h"
#include "runtime/objects/thread_fields.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread_details.h"
#include "runtime/threads/unmounted_waiters.h"

namespace tosca {

namespace VirtualThread = library::VirtualThread;

bool isVirtualThread(const Object* javaThread) { return isBootClass(classOf(javaThread), library::kVirtualThread); }

ThreadStack::ThreadStack(Object* javaThread) {
  if (!isVirtualThread(javaThread)) {
    if (Thread* thread = threadOfObject(javaThread)) select(thread, Part::kPlatform);
    return;
  }
  // Its own field names a carrier a little earlier than its frames are there, or a little later.
  Object* continuation = readField(VirtualThread::cont, javaThread);
  forEachThread([&](Thread* thread) {
    const Anchor* anchor = virtualThreadAnchor(thread);
    if (anchor != nullptr && anchor->continuation == continuation) select(thread, Part::kMounted);
  });
  if (thread_ != nullptr || continuation == nullptr) return;
  frozen_.readContinuation(continuation);
  first_ = frozen_.first();
  last_ = frozen_.last();
  locks_ = frozen_.locks();
  waiter_ = waiterOf(continuation);
}

void ThreadStack::select(Thread* thread, Part part) {
  thread_ = thread;
  first_ = thread->exitFrame;
  locks_ = {thread->details->lockBase, thread->lockTop};
  if (Anchor* anchor = part != Part::kBoth ? virtualThreadAnchor(thread) : nullptr) {
    const auto isMounted = [&](const LockRecord& record) { return record.isUnder(anchor); };
    const size_t ofCarrier = std::ranges::find_if(locks_, isMounted) - locks_.begin();
    if (part == Part::kPlatform) {
      first_ = &anchor->link;
      locks_ = locks_.first(ofCarrier);
    } else {
      last_ = &anchor->link;
      locks_ = locks_.subspan(ofCarrier);
    }
  }
  if (isRunningThere() && thread->details->monitor != nullptr) waiter_ = thread->details;
}

ThreadStatus statusOf(Object* javaThread) {
  if (!isVirtualThread(javaThread))
    return static_cast<ThreadStatus>(readField(library::Thread::threadStatus, javaThread));
  switch (readField(VirtualThread::state, javaThread) & ~VirtualThread::SUSPENDED) {
    case VirtualThread::NEW: return ThreadStatus::kNew;
    case VirtualThread::TERMINATED: return ThreadStatus::kTerminated;
    case VirtualThread::PARKED:
    case VirtualThread::PINNED: return ThreadStatus::kParked;
    case VirtualThread::TIMED_PARKED:
    case VirtualThread::TIMED_PINNED: return ThreadStatus::kParkedTimed;
    case VirtualThread::BLOCKING:
    case VirtualThread::BLOCKED: return ThreadStatus::kBlocked;
    case VirtualThread::WAIT: return ThreadStatus::kWaiting;
    case VirtualThread::TIMED_WAIT: return ThreadStatus::kWaitingTimed;
    case VirtualThread::RUNNING:
      if (Object* carrier = readField(VirtualThread::carrierThread, javaThread)) return statusOf(carrier);
      [[fallthrough]];
    default: return ThreadStatus::kRunnable;
  }
}

}  // namespace tosca
