// Math and its kin. Every result is bit for bit what the real method gives, so none depends on the tier.
#include <immintrin.h>

#include <atomic>

#include "interp/shared/intrinsics/leaf_support.h"
#include "runtime/library/algorithms.h"
#include "runtime/natives/native_binding.h"
#include "runtime/objects/class.h"
#include "runtime/objects/known.h"

namespace tosca::interp::leaves {
namespace {

// The JDK's own function for a native of StrictMath, or null until a call of the real method has bound it.
[[gnu::cold]] void* boundFunction(StrictFunction function) {
  namespace rows = library::StrictMath;
  // In the order of StrictFunction.
  constexpr const library::MethodRow* kRows[] = {&rows::sin,  &rows::cos,   &rows::tan,   &rows::asin, &rows::acos,
                                                 &rows::atan, &rows::log,   &rows::log10, &rows::sinh, &rows::cosh,
                                                 &rows::tanh, &rows::expm1, &rows::log1p, &rows::atan2};
  const Method* method = knownMethod(*kRows[static_cast<int>(function)]);
  void* binding = method->state.nativeFunction.load(std::memory_order_acquire);
  return binding != nullptr && !method->state.isVmNative ? static_cast<JniBinding*>(binding)->function.load() : nullptr;
}

[[gnu::target("f16c")]] float fromHalf(uint16_t half) { return _cvtsh_ss(half); }
[[gnu::target("f16c")]] uint16_t toHalf(float value) { return _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT); }
[[gnu::target("bmi2")]] uint64_t extractBits(uint64_t value, uint64_t mask) { return _pext_u64(value, mask); }
[[gnu::target("bmi2")]] uint64_t depositBits(uint64_t value, uint64_t mask) { return _pdep_u64(value, mask); }

template <typename Unsigned>
LeafResult answerSigned(Unsigned value) {
  return answer(static_cast<std::make_signed_t<Unsigned>>(value));
}

}  // namespace

// These natives ignore their JNIEnv and class, so they need none of the work of a JNI call. Most ignore `second` too.
template <StrictFunction kFunction>
LeafResult strictMath(Value first, Value second) {
  static constinit std::atomic<void*> known = nullptr;
  void* function = known.load(std::memory_order_relaxed);
  if (function == nullptr) {
    function = boundFunction(kFunction);
    known.store(function, std::memory_order_relaxed);
  }
  if (function == nullptr) return kDeclined;
  auto* native = reinterpret_cast<double (*)(void*, void*, double, double)>(function);
  return answer(native(nullptr, nullptr, first.asDouble(), second.asDouble()));
}
template LeafResult strictMath<StrictFunction::kSin>(Value, Value);
template LeafResult strictMath<StrictFunction::kCos>(Value, Value);
template LeafResult strictMath<StrictFunction::kTan>(Value, Value);
template LeafResult strictMath<StrictFunction::kAsin>(Value, Value);
template LeafResult strictMath<StrictFunction::kAcos>(Value, Value);
template LeafResult strictMath<StrictFunction::kAtan>(Value, Value);
template LeafResult strictMath<StrictFunction::kLog>(Value, Value);
template LeafResult strictMath<StrictFunction::kLog10>(Value, Value);
template LeafResult strictMath<StrictFunction::kSinh>(Value, Value);
template LeafResult strictMath<StrictFunction::kCosh>(Value, Value);
template LeafResult strictMath<StrictFunction::kTanh>(Value, Value);
template LeafResult strictMath<StrictFunction::kExpm1>(Value, Value);
template LeafResult strictMath<StrictFunction::kLog1p>(Value, Value);
template LeafResult strictMath<StrictFunction::kAtan2>(Value, Value);

// Which NaN comes out is the real method's choice.
LeafResult widenHalf(int32_t half) {
  if (!__builtin_cpu_supports("f16c")) return kDeclined;
  const float value = fromHalf(half);
  return __builtin_isnan(value) ? kDeclined : answer(value);
}

LeafResult narrowToHalf(Value value) {
  if (!__builtin_cpu_supports("f16c") || __builtin_isnan(value.asFloat())) return kDeclined;
  return answer(int32_t{static_cast<int16_t>(toHalf(value.asFloat()))});
}

template <typename Integer>
LeafResult minimum(Integer left, Integer right) {
  return answer(std::min(left, right));
}
template LeafResult minimum(int32_t, int32_t);
template LeafResult minimum(int64_t, int64_t);

template <typename Integer>
LeafResult maximum(Integer left, Integer right) {
  return answer(std::max(left, right));
}
template LeafResult maximum(int32_t, int32_t);
template LeafResult maximum(int64_t, int64_t);

template <typename Unsigned>
LeafResult compareUnsigned(Unsigned left, Unsigned right) {
  return answer((left > right ? 1 : 0) - (left < right ? 1 : 0));
}
template LeafResult compareUnsigned(uint32_t, uint32_t);
template LeafResult compareUnsigned(uint64_t, uint64_t);

template <typename Unsigned>
LeafResult divideUnsigned(Unsigned dividend, Unsigned divisor) {
  return divisor != 0 ? answerSigned<Unsigned>(dividend / divisor) : kDeclined;
}
template LeafResult divideUnsigned(uint32_t, uint32_t);
template LeafResult divideUnsigned(uint64_t, uint64_t);

template <typename Unsigned>
LeafResult remainderUnsigned(Unsigned dividend, Unsigned divisor) {
  return divisor != 0 ? answerSigned<Unsigned>(dividend % divisor) : kDeclined;
}
template LeafResult remainderUnsigned(uint32_t, uint32_t);
template LeafResult remainderUnsigned(uint64_t, uint64_t);

template <typename Unsigned>
LeafResult compressBits(Unsigned value, Unsigned mask) {
  return __builtin_cpu_supports("bmi2") ? answerSigned<Unsigned>(extractBits(value, mask)) : kDeclined;
}
template LeafResult compressBits(uint32_t, uint32_t);
template LeafResult compressBits(uint64_t, uint64_t);

template <typename Unsigned>
LeafResult expandBits(Unsigned value, Unsigned mask) {
  return __builtin_cpu_supports("bmi2") ? answerSigned<Unsigned>(depositBits(value, mask)) : kDeclined;
}
template LeafResult expandBits(uint32_t, uint32_t);
template LeafResult expandBits(uint64_t, uint64_t);

LeafResult checkIndex(int32_t index, int32_t length) {
  return index >= 0 && index < length ? answer(index) : kDeclined;
}

}  // namespace tosca::interp::leaves
