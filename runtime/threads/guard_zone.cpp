#include "runtime/threads/guard_zone.h"

#include <alloca.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/base/flags.h"
#include "runtime/threads/thread_details.h"

namespace tosca {
namespace {

constexpr size_t kHalfGuardBytes = kStackGuardBytes / 2;
constexpr size_t kLeastJavaStackBytes = size_t{8} << 10;

bool protect(uintptr_t begin, size_t bytes, int access) {
  return mprotect(reinterpret_cast<void*>(begin), bytes, access) == 0;
}

uintptr_t stackPointer() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

// The kernel maps the primordial stack as it is used, and only what is mapped can be protected.
[[gnu::noinline]] void growStackTo(uintptr_t address) {
  *static_cast<volatile char*>(alloca(stackPointer() - address)) = 0;
}

}  // namespace

bool placeGuardZone(Thread* thread, size_t mostBytes) {
  ThreadDetails& details = *thread->details;
  pthread_attr_t attributes;
  if (pthread_getattr_np(details.pthread, &attributes) != 0) return false;
  void* lowest = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);

  const uintptr_t end = reinterpret_cast<uintptr_t>(lowest) + bytes;
  const uintptr_t top = details.wasAttached ? stackPointer() : end;
  uintptr_t begin = end - std::min(bytes, mostBytes);
  // The primordial stack is as large as `ulimit -s` says, which may be unlimited.
  const bool isPrimordial = details.wasAttached && details.nativeId == getpid();
  if (isPrimordial) begin = std::max(begin + kStackGuardBytes, top - (flags::ThreadStackSize << 10));
  begin = (begin + kPageBytes - 1) & ~(kPageBytes - 1);

  details.stack = {begin, end};
  thread->stackLimit = begin + kStackGuardBytes + kStackReserveBytes;
  if (top < thread->stackLimit + kLeastJavaStackBytes) return false;
  if (isPrimordial) growStackTo(begin);
  return protect(begin, kStackGuardBytes, PROT_NONE);
}

void removeGuardZone(Thread* thread) {
  protect(thread->details->stack.begin, kStackGuardBytes, PROT_READ | PROT_WRITE);
}

bool isInGuardZone(const Thread* thread, uintptr_t address) {
  return address - thread->details->stack.begin < kStackGuardBytes;
}

bool openUpperGuard(Thread* thread, const FrameLink* frame) {
  if (!protect(thread->details->stack.begin + kHalfGuardBytes, kHalfGuardBytes, PROT_READ | PROT_WRITE)) return false;
  thread->reservedFrame = reinterpret_cast<uintptr_t>(frame);
  thread->stackLimit -= kHalfGuardBytes;
  return true;
}

void closeUpperGuard(Thread* thread) {
  if (thread->reservedFrame == Thread::kNoReservedFrame) return;
  protect(thread->details->stack.begin + kHalfGuardBytes, kHalfGuardBytes, PROT_NONE);
  thread->reservedFrame = Thread::kNoReservedFrame;
  thread->stackLimit += kHalfGuardBytes;
}

}  // namespace tosca
