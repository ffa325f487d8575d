#include "runtime/threads/monitor.h"

#include <algorithm>
#include <cassert>
#include <optional>
#include <unordered_map>

#include "runtime/base/no_collection.h"
#include "runtime/interfaces/agents.h"
#include "runtime/objects/access.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread_details.h"

namespace tosca {

struct LockTables {
  struct NativeLock {
    Object* object;
    uint64_t count;
  };
  using NativeLocks = std::unordered_multimap<int32_t, NativeLock>;  // by identity hash

  NativeLocks nativeLocks;
  // Where objects were seen, deep in the lock list. Generated code and the collector leave these stale.
  std::unordered_map<const Object*, size_t> positions;
};

namespace {

using gc::status::kLocked;
using Queue = MonitorWaiter::Queue;

constexpr size_t kShortSearch = 32;  // records

// ---- Blocking ----

void startWanting(ThreadDetails& details, Object* object) {
  assert(details.monitor == nullptr && details.queue == Queue::kNone && "a thread waits for one monitor at a time");
  details.monitor = object;
  details.lostRaces = 0;
  details.hasMonitor = details.hasFollowers = false;
}

void sleepWhileQueued(Thread* thread, bool mayBeMissed) {
  ThreadDetails& details = *thread->details;
  int64_t patienceMillis = kFirstLookMillis;
  Deadline nextLook = mayBeMissed ? Deadline::afterMillis(patienceMillis) : Deadline::never();
  while (details.queue != Queue::kNone) {
    if (mayBeMissed && wakeIfFree(details.monitor)) continue;
    if (nextLook.hasPassed()) nextLook = Deadline::afterMillis(patienceMillis *= 2);
    SafeScope safe(thread);
    details.event.wait(nextLook);
  }
}

// Takes the lock bit of `details.monitor`, for which the thread may be queued already, and returns that object.
Object* blockToLock(Thread* thread, bool wasQueued) {
  ThreadDetails& details = *thread->details;
  bool mayBeMissed = false;
  while (true) {
    sleepWhileQueued(thread, mayBeMissed);
    if (details.hasMonitor || spinToLock(details)) break;
    if (details.status != ThreadStatus::kBlocked) markBlocked(thread);
    mayBeMissed = queueToEnter(details, wasQueued);
    wasQueued = true;
  }
  assert((details.monitor->status & kLocked) != 0 && details.queue == Queue::kNone);
  setStatus(thread, ThreadStatus::kRunnable);
  return std::exchange(details.monitor, nullptr);
}

// ---- The lock list ----

LockRecord* findNewestRecord(const Thread* thread, const Object* object) {
  for (LockRecord* record = thread->lockTop - 1; record->object != nullptr; record--) {
    if (record->object == object) return record;
  }
  return nullptr;
}

LockTables& tablesOf(const Thread* thread) {
  LockTables*& tables = thread->details->lockTables;
  if (tables == nullptr) tables = new LockTables;
  return *tables;
}

// A long search notes the positions of twice as many records as it has passed, so that few searches are long.
bool isInLockList(const Thread* thread, const Object* object) {
  const std::span<const LockRecord> records(thread->details->lockBase, thread->lockTop);
  if (records.size() <= kShortSearch) return findNewestRecord(thread, object) != nullptr;
  auto& positions = tablesOf(thread).positions;
  const auto noted = positions.find(object);
  if (noted != positions.end() && noted->second < records.size() && records[noted->second].object == object)
    return true;

  const LockRecord* found = findNewestRecord(thread, object);
  if (found == nullptr) return false;
  const size_t passed = thread->lockTop - found;
  if (passed <= kShortSearch) return true;
  if (positions.size() > 4 * records.size()) positions.clear();
  const size_t lowest = records.size() - std::min(records.size(), 2 * passed);
  for (size_t index = records.size(); index-- > lowest;) positions[records[index].object] = index;  // the oldest wins
  return true;
}

LockRecord* findOldestRecord(const Thread* thread, const Object* object) {
  LockRecord* record = std::ranges::find(thread->details->lockBase, thread->lockTop, object, &LockRecord::object);
  return record != thread->lockTop ? record : nullptr;
}

void growLockList(Thread* thread, size_t capacity) {
  assert(thread->details->lockBase[-1].object == nullptr && "searches end at the record under the first");
  ThreadDetails& details = *thread->details;
  const size_t count = thread->lockTop - details.lockBase;
  auto records = std::make_unique<LockRecord[]>(capacity + 1);
  LockRecord* base = &records[1];  // the first stays empty
  std::copy_n(details.lockBase, count, base);
  details.grownLocks = std::move(records);
  details.lockBase = base;
  thread->lockTop = base + count;
  thread->lockLimit = base + capacity;
}

void removeRecord(Thread* thread, LockRecord* record) {
  const LockRecord removed = *record;
  assert(record >= thread->details->lockBase && record < thread->lockTop);
  assert(findNewestRecord(thread, removed.object) == record && "an object's records go newest first");
  thread->lockTop = std::copy(record + 1, thread->lockTop, record);
  if (!removed.isRecursive()) unlock(removed.object);
}

// The newest record of a frame under `below`, or null. Deeper frames have lower addresses, and their records come
// later.
LockRecord* findFrameRecord(LockRecord* below, const FrameLink* frame) {
  const auto fp = reinterpret_cast<uintptr_t>(frame);
  for (LockRecord* record = below - 1; record->object != nullptr && record->locker() <= fp; record--) {
    if (record->locker() == fp) return record;
  }
  return nullptr;
}

// Newest first.
template <typename Action>
void forEachFrameRecord(const Thread* thread, const FrameLink* frame, Action action) {
  for (LockRecord* record = findFrameRecord(thread->lockTop, frame); record != nullptr;
       record = findFrameRecord(record, frame)) {
    action(record);
  }
}

// ---- The locks of native code. While it holds an object, all of the object's records are recursive. ----

std::optional<LockTables::NativeLocks::iterator> findNativeLock(const Thread* thread, const Object* object) {
  LockTables* tables = thread->details->lockTables;
  if (tables == nullptr) return std::nullopt;
  const auto hash = static_cast<int32_t>((object->status & gc::status::kHashMask) >> gc::status::kHashShift);
  for (auto [lock, end] = tables->nativeLocks.equal_range(hash); lock != end; ++lock) {
    if (lock->second.object == object) return lock;
  }
  return std::nullopt;
}

bool isOwner(const Thread* thread, const Object* object) {
  return findNativeLock(thread, object) || isInLockList(thread, object);
}

// Sets the lock bit, unless the thread owns it already. Returns whether it did; `object` follows a collection.
bool acquire(Thread* thread, Object*& object) {
  assert(object != nullptr && isRunning(thread));
  NoCollection::assertNone();
  if (tryLock(object)) return true;
  if (isOwner(thread, object)) return false;
  startWanting(*thread->details, object);
  object = blockToLock(thread, false);
  return true;
}

// Returns whether agents have been told that the thread is about to block; `object` follows a collection.
bool announceContention(Thread* thread, Object*& object) {
  if (agentEvents == nullptr || (object->status & kLocked) == 0 || isOwner(thread, object)) return false;
  const Handle<> kept(thread, object);
  tellAgents(&AgentEvents::monitorContended, thread, object);
  object = kept;
  return true;
}

}  // namespace

void enterMonitor(Thread* thread, Object* object, FrameLink* frame) {
  const bool isAnnounced = announceContention(thread, object);
  const uintptr_t tag = reinterpret_cast<uintptr_t>(frame) | (acquire(thread, object) ? 0 : LockRecord::kRecursive);
  *addLockRecords(thread, 1) = {object, tag};
  if (isAnnounced) tellAgents(&AgentEvents::monitorEntered, thread, object);
}

LockRecord* addLockRecords(Thread* thread, size_t count) {
  if (static_cast<size_t>(thread->lockLimit - thread->lockTop) < count) {
    growLockList(thread, 2 * (thread->lockTop - thread->details->lockBase + count));
  }
  return std::exchange(thread->lockTop, thread->lockTop + count);
}

bool holdsNativeLocks(const Thread* thread) {
  return thread->details->lockTables != nullptr && !thread->details->lockTables->nativeLocks.empty();
}

bool exitMonitor(Thread* thread, Object* object) {
  LockRecord* record = findNewestRecord(thread, object);
  if (record != nullptr) removeRecord(thread, record);
  return record != nullptr;
}

bool holdsMonitor(const Thread* thread, const Object* object) {
  assert(isSelfOrStopped(thread) && "a lock list changes without any lock");
  return (object->status & kLocked) != 0 && thread->details->monitor != object && isOwner(thread, object);
}

void enterMonitorForNative(Thread* thread, Object* object) {
  if (const auto held = findNativeLock(thread, object)) {
    (*held)->second.count++;
    return;
  }
  const bool isAnnounced = announceContention(thread, object);
  if (!acquire(thread, object)) findOldestRecord(thread, object)->frame |= LockRecord::kRecursive;
  tablesOf(thread).nativeLocks.insert({identityHash(object), {object, 1}});
  if (isAnnounced) tellAgents(&AgentEvents::monitorEntered, thread, object);
}

uint64_t countNativeLocks(const Thread* thread, const Object* object) {
  const auto held = findNativeLock(thread, object);
  return held ? (*held)->second.count : 0;
}

bool exitMonitorForNative(Thread* thread, Object* object) {
  const auto held = findNativeLock(thread, object);
  if (!held) return false;
  if (--(*held)->second.count != 0) return true;
  tablesOf(thread).nativeLocks.erase(*held);
  if (LockRecord* heir = findOldestRecord(thread, object)) {
    assert(heir->isRecursive() && "native code has held the lock bit for it");
    heir->frame = heir->locker();
  } else {
    unlock(object);
  }
  return true;
}

void forEachNativeLock(const Thread* thread, FunctionRef<void(Object*&)> action) {
  if (thread->details->lockTables == nullptr) return;
  for (auto& [hash, lock] : thread->details->lockTables->nativeLocks) action(lock.object);
}

void releaseAllMonitors(Thread* thread) {
  while (thread->lockTop != thread->details->lockBase) removeRecord(thread, thread->lockTop - 1);
  forEachNativeLock(thread, [](Object*& object) { unlock(object); });
  delete std::exchange(thread->details->lockTables, nullptr);
}

bool frameHoldsMonitor(const Thread* thread, const FrameLink* frame, const Object* object) {
  LockRecord* record = findFrameRecord(thread->lockTop, frame);
  while (record != nullptr && record->object != object) record = findFrameRecord(record, frame);
  return record != nullptr;
}

LockRecord* moveFrameLocks(LockRecord* below, const FrameLink* from, const FrameLink* to, uint32_t count) {
  for (; count != 0; count--) {
    LockRecord* record = findFrameRecord(below, from);
    if (record == nullptr) break;
    record->frame += reinterpret_cast<uintptr_t>(to) - record->locker();
    below = record;
  }
  return below;
}

uint32_t countFrameLocks(const Thread* thread, const FrameLink* frame) {
  uint32_t count = 0;
  forEachFrameRecord(thread, frame, [&](LockRecord*) { count++; });
  return count;
}

void releaseFrameLocks(Thread* thread, const FrameLink* frame, uint32_t kept) {
  uint32_t count = countFrameLocks(thread, frame);
  forEachFrameRecord(thread, frame, [&](LockRecord* record) {
    if (count-- > kept) removeRecord(thread, record);
  });
}

WaitResult waitOnMonitor(Thread* thread, Object* object, int64_t millis, bool interruptible) {
  if (!holdsMonitor(thread, object)) return WaitResult::kNotOwner;
  ThreadDetails& details = *thread->details;
  const auto interrupted = [&] { return interruptible && isInterrupted(thread); };

  if (!interrupted()) {
    const Deadline deadline = millis == 0 ? Deadline::never() : Deadline::afterMillis(millis);
    startWanting(details, object);
    details.waitedCount++;
    setStatus(thread, millis == 0 ? ThreadStatus::kWaiting : ThreadStatus::kWaitingTimed);
    queueToWait(details);  // its records stay, for when it has the lock again
    while (details.queue == Queue::kWaiting && !interrupted() && !deadline.hasPassed()) {
      SafeScope safe(thread);
      details.event.wait(deadline);
    }
    const bool notified = !leaveWaitQueue(details);
    blockToLock(thread, notified);
    // A notification must not be lost to an interrupt, which therefore stays pending (JLS 17.2.4).
    if (notified || !interrupted()) return notified ? WaitResult::kWoken : WaitResult::kTimedOut;
  }
  setInterrupted(thread, false);
  return WaitResult::kInterrupted;
}

bool notifyMonitor(Thread* thread, Object* object, bool all) {
  if (!holdsMonitor(thread, object)) return false;
  notifyWaiters(object, all);
  return true;
}

}  // namespace tosca
