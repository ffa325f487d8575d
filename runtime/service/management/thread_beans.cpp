// The ThreadMXBean. Making a ThreadInfo runs Java, which must not happen with the world stopped. So the stop only
// copies what it finds into local references, and the objects are made afterwards.
#include <algorithm>

#include "runtime/jdk/native_entry.h"
#include "runtime/linking/backtrace.h"
#include "runtime/linking/calls.h"
#include "runtime/linking/exceptions.h"
#include "runtime/memory/allocation.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"
#include "runtime/service/management/management.h"
#include "runtime/service/thread_snapshot.h"
#include "runtime/threads/clock.h"
#include "runtime/threads/safepoint.h"

namespace tosca::service {
namespace {

constexpr const char* kThreadInfo = "java/lang/management/ThreadInfo";
constexpr const char* kElement = "java/lang/StackTraceElement";
constinit KnownClass elementClass{kElement};
constinit KnownMethod threadInfoConstructor{
    kThreadInfo, "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
    "[Ljava/lang/Object;[I[Ljava/lang/Object;)V"};

constexpr int32_t kSuspended = 0x100000;
constexpr int32_t kInNative = 0x400000;
constexpr int64_t kUnknown = -1;

// The thread for each id, or null. Without ids, all that Java can see. The world is stopped.
std::vector<Thread*> findThreads(jlongArray ids) {
  std::vector<Thread*> threads;
  forEachThread([&](Thread* thread) {
    // A thread that is attaching has no id until its constructor ends.
    if (thread->javaThread != nullptr && idOf(thread->javaThread) != 0) threads.push_back(thread);
  });
  if (ids == nullptr) return threads;

  std::unordered_map<int64_t, Thread*> byId;
  for (Thread* thread : threads) byId[idOf(thread->javaThread)] = thread;
  threads.clear();
  Array* wanted = unwrapArray(ids);
  for (const int64_t id : std::span(wanted->elements<int64_t>(), wanted->length)) threads.push_back(byId[id]);
  return threads;
}

struct ThreadRecord {
  jobject javaThread = nullptr;  // null if there is no such thread
  int32_t state = 0;
  jobject lock = nullptr;
  jobject lockOwner = nullptr;
  int64_t blockedCount = 0;
  int64_t waitedCount = 0;
  int64_t blockedMillis = kUnknown;
  int64_t waitedMillis = kUnknown;
  std::vector<Activation> frames;
  std::vector<jobject> monitors;
  std::vector<int32_t> monitorDepths;
  std::vector<jobject> synchronizers;
};

struct Wanted {
  jint mostFrames;  // negative for all
  bool monitors = false;
  bool synchronizers = false;
};

std::vector<ThreadRecord> recordThreads(const NativeEntry& self, jlongArray ids, Wanted wanted) {
  const StoppedWorld stopped(self);
  const LockGraph locks;
  OwnedSynchronizers synchronizers = wanted.synchronizers ? findOwnedSynchronizers() : OwnedSynchronizers();
  std::vector<ThreadRecord> records;
  for (Thread* thread : findThreads(ids)) {
    ThreadRecord& record = records.emplace_back();
    if (thread == nullptr) continue;
    ThreadDetails& details = *thread->details;
    const Obstacle obstacle = locks.obstacleOf(thread);
    record.javaThread = self.local(thread->javaThread);
    record.state = static_cast<int32_t>(details.status) | (details.isSuspended ? kSuspended : 0) |
                   (isInNative(thread) ? kInNative : 0);
    record.lock = self.local(obstacle.object);
    record.lockOwner = self.local(obstacle.owner);
    record.blockedCount = details.blockedCount;
    record.waitedCount = details.waitedCount;
    if (timesContention) {
      chargeStatusTime(details);  // it may be blocked right now
      record.blockedMillis = details.blockedNanos / kNanosPerMilli;
      record.waitedMillis = details.waitedNanos / kNanosPerMilli;
    }

    StackSnapshot stack = snapshotStack(thread, wanted.mostFrames < 0 ? kAllFrames : wanted.mostFrames);
    record.frames = std::move(stack.frames);
    for (const Activation& frame : record.frames) {
      if (Object** keeper = frame.method->holder->keeper) self.local(*keeper);  // its class must not unload
    }
    for (const HeldMonitor& monitor : stack.monitors) {
      if (!wanted.monitors || monitor.object == details.monitor) continue;
      record.monitors.push_back(self.local(monitor.object));
      record.monitorDepths.push_back(monitor.depth);
    }
    for (Object* lock : synchronizers[thread->javaThread]) record.synchronizers.push_back(self.local(lock));
  }
  return records;
}

Array* newObjectArray(Thread* thread, const char* className, const std::vector<jobject>& objects) {
  return newArrayOf(thread, className, objects.size(), [&](size_t index) { return unwrap(objects[index]); });
}

Object* newElement(Thread* thread, Activation frame) {
  Class* type = elementClass.initialize(thread);
  const Handle<> element(thread, type != nullptr ? allocateInstance(thread, type) : nullptr);
  if (element != nullptr) fillStackTraceElement(thread, element, frame.method, classFileBci(frame.method, frame.bci));
  return element;
}

Object* newThreadInfo(Thread* thread, const ThreadRecord& record) {
  if (record.javaThread == nullptr) return nullptr;
  const Handle<> trace(thread, newArrayOf(thread, kElement, record.frames.size(),
                                          [&](size_t index) { return newElement(thread, record.frames[index]); }));
  if (trace == nullptr) return nullptr;
  const Handle<> monitors(thread, newObjectArray(thread, "java/lang/Object", record.monitors));
  if (monitors == nullptr) return nullptr;
  const Handle<> synchronizers(thread, newObjectArray(thread, "java/lang/Object", record.synchronizers));
  if (synchronizers == nullptr) return nullptr;
  Array* depths = allocateArray(thread, primitiveArrayClass(Type::kInt), record.monitorDepths.size());
  if (depths == nullptr) return nullptr;
  std::ranges::copy(record.monitorDepths, depths->elements<int32_t>());
  return threadInfoConstructor.construct(
      thread, {unwrap(record.javaThread), record.state, unwrap(record.lock), unwrap(record.lockOwner),
               record.blockedCount, record.blockedMillis, record.waitedCount, record.waitedMillis, trace.get(),
               monitors.get(), depths, synchronizers.get()});
}

using Measure = FunctionRef<int64_t(const Thread*)>;

// A thread that measures itself, as benchmarks do, stops no other.
int64_t measureOne(JNIEnv* env, int64_t id, Measure measure) {
  const NativeEntry self(env);
  if (id == 0 || id == idOf(self->javaThread)) return measure(self);
  const StoppedWorld stopped(self);
  int64_t result = kUnknown;
  forEachThread([&](Thread* thread) {
    if (thread->javaThread != nullptr && idOf(thread->javaThread) == id) result = measure(thread);
  });
  return result;
}

void measureEach(JNIEnv* env, jlongArray ids, jlongArray results, Measure measure) {
  const NativeEntry self(env);
  const StoppedWorld stopped(self);
  auto* result = unwrapArray(results)->elements<int64_t>();
  for (const Thread* thread : findThreads(ids)) *result++ = thread != nullptr ? measure(thread) : kUnknown;
}

int64_t totalCpuNanos(const Thread* thread) { return cpuNanos(thread, CpuTime::kTotal); }
int64_t userCpuNanos(const Thread* thread) { return cpuNanos(thread, CpuTime::kUser); }
constexpr auto kAllocatedBytes = [](const Thread* thread) -> int64_t { return thread->buffer.allocatedBytes(); };

}  // namespace

jint getThreadInfo(JNIEnv* env, jlongArray ids, jint mostFrames, jobjectArray results) {
  const NativeEntry thread(env);
  size_t index = 0;
  for (const ThreadRecord& record : recordThreads(thread, ids, {mostFrames})) {
    const Object* info = newThreadInfo(thread, record);
    if (thread->hasException()) break;
    setElement(unwrapArray(results), index++, info);
  }
  return 0;
}

jobjectArray dumpThreadInfo(JNIEnv* env, jlongArray ids, jboolean monitors, jboolean synchronizers, jint mostFrames) {
  const NativeEntry thread(env);
  const std::vector<ThreadRecord> records = recordThreads(thread, ids, {mostFrames, monitors != 0, synchronizers != 0});
  return thread.local<jobjectArray>(newArrayOf(thread, kThreadInfo, records.size(),
                                               [&](size_t index) { return newThreadInfo(thread, records[index]); }));
}

jobjectArray findDeadlocks(JNIEnv* env, jboolean monitorsOnly) {
  const NativeEntry thread(env);
  std::vector<jobject> found;
  {
    const StoppedWorld stopped(thread);
    for (const std::vector<Thread*>& cycle : LockGraph().findDeadlocks(monitorsOnly != 0)) {
      for (const Thread* member : cycle) found.push_back(thread.local(member->javaThread));
    }
  }
  return found.empty() ? nullptr : thread.local<jobjectArray>(newObjectArray(thread, "java/lang/Thread", found));
}

jlong getCpuTime(JNIEnv* env, jlong id, jboolean withSystem) {
  return measureOne(env, id, withSystem != 0 ? &totalCpuNanos : &userCpuNanos);
}

void getCpuTimes(JNIEnv* env, jlongArray ids, jlongArray results, jboolean withSystem) {
  measureEach(env, ids, results, withSystem != 0 ? &totalCpuNanos : &userCpuNanos);
}

jlong getAllocatedBytes(JNIEnv* env, jlong id) { return measureOne(env, id, kAllocatedBytes); }

void getAllocatedBytesOfEach(JNIEnv* env, jlongArray ids, jlongArray results) {
  measureEach(env, ids, results, kAllocatedBytes);
}

jlong getTotalAllocatedBytes(JNIEnv* env) {
  const NativeEntry self(env);
  const StoppedWorld stopped(self);
  int64_t bytes = bytesAllocatedByEndedThreads();
  forEachThread([&](Thread* thread) { bytes += kAllocatedBytes(thread); });
  return bytes;
}

bool restartContentionTimes(JNIEnv* env, bool isOn) {
  const NativeEntry self(env);
  const StoppedWorld stopped(self);
  forEachThread([now = uptimeNanos()](Thread* thread) {
    thread->details->statusSinceNanos = now;
    thread->details->blockedNanos = thread->details->waitedNanos = 0;
  });
  return std::exchange(timesContention, isOn);
}

}  // namespace tosca::service
