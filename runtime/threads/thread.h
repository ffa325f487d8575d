// A thread that the VM knows: one pthread, whose native stack holds its Java frames too.
//
// A thread is either running, when it may touch objects and the collector must wait for it, or safe (blocked, or in
// native code), when it may not. Running threads poll `pollRequested` and become safe when asked.
//
// The rule for C++: a function that takes a Thread* may collect and may throw, unless it says otherwise. Collecting
// moves objects, so a reference that is needed afterwards goes in a Handle; a function looks after its own parameters.
// Throwing is leaving `pendingException` set and returning null, false or zero.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "gc/heap.h"
#include "runtime/base/address_map.h"
#include "runtime/base/java_type.h"
#include "runtime/base/stack_layout.h"
#include "runtime/interfaces/code.h"
#include "runtime/threads/local_references.h"

namespace tosca {

struct Anchor;
struct JniEnvironment;
struct ThreadDetails;

// The upper half of the guard zone opens to let a @ReservedStackAccess method finish. So that no read steps over the
// lower half, a frame larger than this probes page by page.
constexpr size_t kLargestUnprobedFrameBytes = kPageBytes;

// One monitorenter that has not been undone. An object's header says that it is locked; these say by whom.
struct LockRecord {
  static constexpr uintptr_t kRecursive = 1;  // an earlier record has the same object, or JNI holds it

  uintptr_t locker() const { return frame & ~kRecursive; }
  bool isRecursive() const { return (frame & kRecursive) != 0; }
  // Whether a frame of that continuation made it. One from the runtime is the carrier's, or else pins it.
  bool isUnder(const Anchor* anchor) const { return locker() != 0 && locker() < reinterpret_cast<uintptr_t>(anchor); }

  Object* object;
  uintptr_t frame;  // the frame pointer of the locker, or 0 for the runtime; plus kRecursive
};

struct RootLink {
  Object* object;
  RootLink* previous;
};

class Thread {
 public:
  static constexpr uintptr_t kNoReservedFrame = UINTPTR_MAX;
  static constexpr uintptr_t kNoPeak = UINTPTR_MAX;
  static constexpr size_t kMostArguments = 257;  // a descriptor's 255, an appendix, and a MemberName

  static Thread* current();  // null if the calling thread is not attached

  bool hasException() const { return pendingException != nullptr; }
  Object* takeException() { return std::exchange(pendingException, nullptr); }

  // Whether C++ may go deeper or call Java: false once the stack pointer is in the reserve.
  bool hasStackRoom() const { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > stackLimit; }

  // ---- Read and written by generated code ----

  gc::ThreadBuffer buffer;
  std::atomic<uint32_t> pollRequested = 0;
  // While the thread is in C++ or native code, the link through which it left Java; null if it has no Java frame. An
  // entry frame saves it, and restores it on return.
  FrameLink* exitFrame = nullptr;
  Object* pendingException = nullptr;
  Object* javaThread = nullptr;     // null for the VM's own threads
  Object* mountedThread = nullptr;  // what Thread.currentThread() answers: that, or the virtual thread that it carries
  Object* scopedValueCache = nullptr;
  Anchor* anchor = nullptr;  // of the innermost continuation that it is running (anchor.h)
  // The lock list grows upwards. lockTop[-1] is always readable: a record with a null object lies under the first.
  LockRecord* lockTop = nullptr;
  LockRecord* lockLimit = nullptr;
  // The frame for which the guard zone was opened. A @ReservedStackAccess method that ends with its frame pointer at or
  // above this calls closeReservedZone().
  uintptr_t reservedFrame = kNoReservedFrame;
  uintptr_t peakLink = kNoPeak;  // the deepest link so far, if peaks are recorded
  Reentry reentry{};
  // Each of these passes values across one jump or call, and is read before anything can collect.
  Value slowPathValues[2];           // the arguments of a compiled slow path, and then its result
  Method* replacedMethod = nullptr;  // the one whose frame is being replaced on the stack
  Value reentryParameters[4];        // what a stub needs beyond `reentry`

  // ---- The runtime's ----

  uintptr_t stackLimit = 0;  // the top of the reserve
  RootLink* handles = nullptr;
  JniEnvironment* jni = nullptr;
  LocalReferences localReferences;
  ThreadDetails* details = nullptr;  // state, parking, what it waits for, its stack's bounds

  // Arguments of a compiled call that do not fit in registers. The callee takes them before anything can collect.
  Value extraArguments[kMostArguments];
};

// A reference that survives collections. Handles nest like the C++ scopes that they are in.
template <typename T = Object>
class Handle : private RootLink {
 public:
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wdangling-pointer"  // the destructor takes it off the list again
#endif
  Handle(Thread* thread, T* target) : RootLink{target, thread->handles}, thread_(thread) { thread->handles = this; }
#pragma GCC diagnostic pop
  ~Handle() { thread_->handles = previous; }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  Handle& operator=(T* target) {
    object = target;
    return *this;
  }
  T* get() const { return static_cast<T*>(object); }
  operator T*() const { return get(); }
  T* operator->() const { return get(); }

 private:
  Thread* thread_;
};

// Makes the calling pthread a running Thread, with a guard zone and no java.lang.Thread yet. Null if it cannot.
Thread* attachThread();
void detachThread(Thread* thread);

// Starts a pthread with `stackBytes` of stack, which attaches, runs `body` and detaches. `javaThread` is null for one
// of the VM's own threads, which alone use `name`. Returns the new Thread, listed and with `javaThread` set, or null if
// the system refuses. `parent` is the calling thread, and is running; this neither collects nor throws.
Thread* startThread(Thread* parent, Object* javaThread, const char* name, size_t stackBytes,
                    void (*body)(Thread*, void*), void* argument);

}  // namespace tosca
