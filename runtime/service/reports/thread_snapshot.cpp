#include "runtime/service/reports/thread_snapshot.h"

#include <algorithm>
#include <cassert>

#include "runtime/base/clock.h"
#include "runtime/base/no_collection.h"
#include "runtime/calls/calls.h"
#include "runtime/exceptions/backtrace.h"
#include "runtime/library/threads.h"
#include "runtime/linking/method_handles.h"
#include "runtime/memory/collection.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"
#include "runtime/objects/thread_fields.h"
#include "runtime/service/reports/text.h"
#include "runtime/threads/frame_locks.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/safepoint.h"

namespace tosca::service {
namespace {

std::span<LockRecord> lockRecordsOf(const Thread* thread) { return {thread->details->lockBase, thread->lockTop}; }

Object* ownerOfSynchronizer(Object* object) {
  const Class* type = loadedClass(library::kAbstractOwnableSynchronizer);
  return type != nullptr && isInstance(object, type)
             ? readField(library::AbstractOwnableSynchronizer::exclusiveOwnerThread, object)
             : nullptr;
}

void forEachLockedObject(const Thread* thread, FunctionRef<void(const Object*)> action) {
  for (const LockRecord& record : lockRecordsOf(thread)) action(record.object);
  forEachNativeLock(thread, [&](Object*& object) { action(object); });
}

// But for the owner of a monitor.
Obstacle obstacleWithoutOwner(Thread* thread) {
  const ThreadDetails& details = *thread->details;
  if (details.monitor != nullptr) {
    if (details.status != ThreadStatus::kBlocked) return {Obstacle::Kind::kWaiting, details.monitor};
    bool heldIt = false;
    forEachLockedObject(thread, [&](const Object* object) { heldIt = heldIt || object == details.monitor; });
    return {heldIt ? Obstacle::Kind::kReentering : Obstacle::Kind::kEntering, details.monitor};
  }
  const bool isParked = details.status == ThreadStatus::kParked || details.status == ThreadStatus::kParkedTimed;
  Object* blocker =
      isParked && thread->javaThread != nullptr ? readField(library::Thread::parkBlocker, thread->javaThread) : nullptr;
  if (blocker == nullptr) return {};
  return {Obstacle::Kind::kParked, blocker, ownerOfSynchronizer(blocker)};
}

}  // namespace

StackSnapshot snapshotStack(const ThreadStack& stack, size_t mostFrames) {
  assert(stack.thread() == nullptr || isSelfOrStopped(stack.thread()));
  const NoCollection noCollection;
  StackSnapshot seen;
  FrameLocks locks(stack.locks());
  for (JavaWalker walker = stack.frames(); !walker.done() && seen.frames.size() < mostFrames; walker.next()) {
    const std::span<const LockRecord> held = locks.takeFor(walker.frame(), walker.cursor());
    for (auto record = held.rbegin(); record != held.rend(); ++record) {
      seen.monitors.push_back({record->object, static_cast<int32_t>(seen.frames.size())});
    }
    seen.frames.push_back({walker.method(), walker.bci()});
  }

  const auto addFrameless = [&](Object* object) { seen.monitors.push_back({object, HeldMonitor::kNoFrame}); };
  for (const LockRecord& record : stack.locks()) {
    if (record.locker() == 0) addFrameless(record.object);
  }
  if (stack.isRunningThere()) forEachNativeLock(stack.thread(), addFrameless);
  return seen;
}

LockGraph::LockGraph() {
  forEachThread([&](Thread* thread) {
    forEachLockedObject(thread, [&](const Object* object) {
      if (object != thread->details->monitor) monitorOwners_[object] = thread;
    });
  });
  forEachThread([&](Thread* thread) {
    Object* owner = ownerOf(thread->details->monitor);
    thread->details->likelyOwnerId = owner != nullptr ? idOfThread(owner) : 0;
  });
}

Object* LockGraph::ownerOf(const Object* monitor) const {
  const auto owner = monitorOwners_.find(monitor);
  return owner != monitorOwners_.end() ? owner->second->javaThread : nullptr;
}

Obstacle LockGraph::obstacleOf(Thread* thread) const {
  Obstacle obstacle = obstacleWithoutOwner(thread);
  if (thread->details->monitor != nullptr) obstacle.owner = ownerOf(obstacle.object);
  return obstacle;
}

std::optional<Obstacle> findObstacleQuickly(Thread* self, Thread* thread) {
  Obstacle obstacle = obstacleWithoutOwner(thread);
  const ThreadDetails& details = *thread->details;
  if (details.monitor == nullptr || (std::atomic_ref(details.monitor->status) & gc::status::kLocked) == 0)
    return obstacle;
  const StoppedThread owner(self, [&] { return threadWithId(details.likelyOwnerId); });
  if (owner.get() == nullptr || !holdsMonitor(owner.get(), details.monitor)) return std::nullopt;
  obstacle.owner = owner.get()->javaThread;
  return obstacle;
}

// A thread waits for at most one other. So each walk either ends, joins an earlier walk, or runs into itself.
std::vector<std::vector<Thread*>> LockGraph::findDeadlocks(bool monitorsOnly) const {
  const auto awaitedBy = [&](Thread* thread) {
    const Obstacle obstacle = obstacleOf(thread);
    const bool counts = obstacle.kind == Obstacle::Kind::kParked ? !monitorsOnly  //
                                                                 : obstacle.kind != Obstacle::Kind::kWaiting;
    return counts && obstacle.owner != nullptr ? threadOfObject(obstacle.owner) : nullptr;
  };
  std::vector<std::vector<Thread*>> cycles;
  std::unordered_map<Thread*, Thread*> reachedFrom;
  forEachThread([&](Thread* start) {
    if (reachedFrom.contains(start)) return;
    Thread* last = start;
    while (last != nullptr && reachedFrom.emplace(last, start).second) last = awaitedBy(last);
    if (last == nullptr || reachedFrom[last] != start) return;
    std::vector<Thread*>& cycle = cycles.emplace_back(1, last);
    for (Thread* next = awaitedBy(last); next != last; next = awaitedBy(next)) cycle.push_back(next);
  });
  return cycles;
}

OwnedSynchronizers findOwnedSynchronizers() {
  OwnedSynchronizers owned;
  const Class* type = loadedClass(library::kAbstractOwnableSynchronizer);
  if (type == nullptr) return owned;
  forEachObject([&](Object* object) {
    if (!isInstance(object, type)) return;
    if (const Object* owner = readField(library::AbstractOwnableSynchronizer::exclusiveOwnerThread, object)) {
      owned[owner].push_back(object);
    }
  });
  return owned;
}

int32_t priorityOf(Object* javaThread) { return readField(library::Thread::priority, javaThread); }
bool isDaemon(Object* javaThread) { return readField(library::Thread::daemon, javaThread); }

std::string nameOf(Object* javaThread) {
  Object* name = readField(library::Thread::name, javaThread);
  return name != nullptr ? toUtf8(name) : "<no name: attaching>";
}

std::string nameOf(const Thread* thread) {
  if (thread->javaThread != nullptr) return nameOf(thread->javaThread);
  return thread->details->name != nullptr ? thread->details->name : "<no name: attaching or ending>";
}

const char* stateName(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::kNew: return "NEW";
    case ThreadStatus::kTerminated: return "TERMINATED";
    case ThreadStatus::kRunnable: return "RUNNABLE";
    case ThreadStatus::kBlocked: return "BLOCKED";
    case ThreadStatus::kWaiting:
    case ThreadStatus::kParked: return "WAITING";
    default: return "TIMED_WAITING";
  }
}

bool isInNative(Thread* thread) {
  const JavaWalker top(thread);
  return thread->details->status == ThreadStatus::kRunnable && !isRunning(thread) && !top.done() &&
         ((top.method()->kind == MethodKind::kNative && !top.method()->state.isVmNative) ||
          isDowncall(top.method(), top.bci()));
}

int64_t cpuNanos(const Thread* thread, CpuTime kind) {
  // Linux builds a clock's number from a thread id. pthread_getcpuclockid() does the same, but has no user time, and
  // must not be given a thread that ended without detaching.
  constexpr uint32_t kPerThread = 4;
  constexpr uint32_t kUserClock = 1;
  constexpr uint32_t kSchedulerClock = 2;
  const auto id = static_cast<uint32_t>(thread->details->nativeId);
  if (id == 0) return 0;  // it has not run yet, or has ended
  const auto clock =
      static_cast<clockid_t>(~id << 3 | kPerThread | (kind == CpuTime::kUser ? kUserClock : kSchedulerClock));
  timespec time{};
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * kNanosPerSecond + time.tv_nsec : -1;
}

int32_t lineOf(Activation frame) {
  const Method* method = frame.method;
  if (!method->info->hasCode()) return -1;
  return method->version->file->code(*method->info).lineAt(classFileBci(method, frame.bci));
}

void appendFrame(std::string& text, Activation frame) {
  const Class* holder = frame.method->holder;
  append(text, "{}.{}(", holder->externalName(), frame.method->name());
  if (const std::string module = describeModuleOf(holder); !module.empty()) text += module + '/';
  const std::optional<std::string_view> file = frame.method->version->file->sourceFile();
  if (frame.method->kind == MethodKind::kNative) {
    text += "Native Method)";
  } else if (const int32_t line = lineOf(frame); file && line >= 0) {
    append(text, "{}:{})", *file, line);
  } else {
    append(text, "{})", file.value_or("Unknown Source"));
  }
}

std::string describeLockClass(Object* lock) {
  const Class* type = classOf(lock);
  return type == core.mirror ? "java.lang.Class for " + classFromMirror(lock)->externalName() : type->externalName();
}

}  // namespace tosca::service
