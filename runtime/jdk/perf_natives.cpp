// jdk.internal.perf.Perf: counters that the library keeps in memory of the VM's, each seen through a direct buffer.
// They live as long as the process.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/jdk/native_call.h"
#include "runtime/jdk/native_objects.h"
#include "runtime/linking/exceptions.h"
#include "runtime/threads/clock.h"

namespace tosca {
namespace {

// Both kinds of counter take a name, a variability and units first.
Object* createCounter(Thread* thread, Arguments arguments, int32_t bytes, const void* initial, int32_t initialBytes) {
  constexpr int32_t kLastVariability = 3;
  constexpr int32_t kLastUnit = 6;
  if (arguments[1].asObject() == nullptr) return throwNullPointer(thread);
  int32_t variability = arguments[2].asInt();
  int32_t units = arguments[3].asInt();
  if (variability < 1 || variability > kLastVariability || units < 1 || units > kLastUnit || bytes < 0) {
    return throwNew(thread, "java/lang/IllegalArgumentException",
                    fmt::format("counter with variability {}, units {} and {} bytes", variability, units, bytes));
  }
  void* memory = std::calloc(size_t{1} + bytes, 1);
  if (memory == nullptr) return throwNew(thread, "java/lang/OutOfMemoryError", "no native memory for a counter");
  std::memcpy(memory, initial, std::min(bytes, initialBytes));
  return newDirectBuffer(thread, memory, bytes);
}

Value createLong(Thread* thread, Arguments arguments) {
  int64_t initial = arguments[4].asLong();
  return createCounter(thread, arguments, sizeof initial, &initial, sizeof initial);
}

Value createByteArray(Thread* thread, Arguments arguments) {
  auto* initial = static_cast<Array*>(arguments[4].asObject());
  if (initial == nullptr) return static_cast<Object*>(throwNullPointer(thread));
  return createCounter(thread, arguments, arguments[5].asInt(), initial->elements<char>(), initial->length);
}

constexpr VmNativeEntry kEntries[] = {
    {"registerNatives", nullptr, doNothing},
    {"createLong", nullptr, createLong},
    {"createByteArray", nullptr, createByteArray},
    {"highResCounter", nullptr, [](Thread*, Arguments) -> Value { return uptimeNanos(); }},
    {"highResFrequency", nullptr, [](Thread*, Arguments) -> Value { return kNanosPerSecond; }},
};

}  // namespace

const VmNativeTable perfNatives{"jdk/internal/perf/Perf", kEntries};

}  // namespace tosca
