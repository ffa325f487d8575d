#include "interp/counting/counters.h"

#include <pthread.h>
#include <sys/mman.h>

#include "interp/handlers/generator.h"
#include "runtime/base/fatal.h"

namespace tosca::interp {

namespace {

constexpr uint32_t kMostCounters = 32 << 20;  // only the pages that a thread uses take memory

// The array of a thread that has ended goes to a later thread, which counts on in it.
struct CounterArray {
  uint64_t values[kMostCounters];
  std::atomic<bool> isTaken;
  CounterArray* older;
};

std::atomic<CounterArray*> newestArray = nullptr;
uint32_t counterCount = 0;
[[gnu::tls_model("initial-exec")]] thread_local CounterArray* ownArray = nullptr;

CounterArray* findFreeArray() {
  for (CounterArray* array = newestArray; array != nullptr; array = array->older) {
    if (!array->isTaken.exchange(true)) return array;
  }
  void* memory =
      mmap(nullptr, sizeof(CounterArray), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) fatal("no address space for another thread's counters (-XX:CountsFile)");
  auto* array = static_cast<CounterArray*>(memory);
  array->isTaken = true;
  array->older = newestArray;
  while (!newestArray.compare_exchange_weak(array->older, array)) continue;
  return array;
}

void takeArray() {
  static const pthread_key_t kReleaseAtThreadEnd = [] {
    pthread_key_t key = 0;
    pthread_key_create(&key, [](void* /*array*/) { std::exchange(ownArray, nullptr)->isTaken = false; });
    return key;
  }();
  ownArray = findFreeArray();
  pthread_setspecific(kReleaseAtThreadEnd, ownArray);
}

// In the initial-exec model, a thread-local variable is at the same distance from every thread's fs.
Mem ownArrayPointer() {
  auto distance = reinterpret_cast<char*>(&ownArray) - static_cast<char*>(__builtin_thread_pointer());
  Mem pointer = x86::ptr_abs(static_cast<uint64_t>(distance), sizeof(void*));
  pointer.setSegment(x86::fs);
  return pointer;
}

constexpr x86::Gpq kOwnArray = rax;
constexpr x86::Gpq kFirstCounter = rcx;

// Adds one to a counter of the group that starts at the index in `first`.
void addOne(MacroAssembler& as, const Mem& first, int counter) {
  as.mov(kFirstCounter.r32(), first);
  as.inc(x86::qword_ptr(kOwnArray, kFirstCounter, 3, counter * static_cast<int>(sizeof(uint64_t))));
}

}  // namespace

uint32_t allocateCounters(uint32_t count) {
  if (counterCount + count > kMostCounters) fatal("the program has too much code for -XX:CountsFile");
  return std::exchange(counterCount, counterCount + count);
}

std::vector<uint64_t> readCounters() {
  std::vector<uint64_t> sums(counterCount);
  for (CounterArray* array = newestArray; array != nullptr; array = array->older) {
    for (uint32_t i = 0; i < counterCount; i++) {
      sums[i] += std::atomic_ref(array->values[i]).load(std::memory_order_relaxed);
    }
  }
  return sums;
}

void HandlerGenerator::emitCount() {
  as.mov(kOwnArray, ownArrayPointer());
  as.test(kOwnArray, kOwnArray);
  as.jz(outOfLine([this] {
    as.mov(kSavedPc, kPc);
    callLeafKeepingCache(reinterpret_cast<void*>(takeArray));
    dispatch(as);
  }));
  addOne(as, PAYLOAD(CountPayload, step), kRuns);
  finish();
}

// Once nothing can make the call start again. Its probe's payload ends where it begins.
void HandlerGenerator::countCall(bool hasFrame) {
  auto inProbe = [](const Mem& member) { return member.cloneAdjusted(-static_cast<int64_t>(sizeof(CountPayload))); };
  as.mov(kOwnArray, ownArrayPointer());
  if (usesTable(form_.dispatch)) {
    addOne(as, inProbe(MEMBER(kPc, CountPayload, step)), kTableCalls);
  } else {
    addOne(as, inProbe(MEMBER(kPc, CountPayload, binding)), hasFrame ? kFramedCalls : kFramelessCalls);
  }
}

}  // namespace tosca::interp
