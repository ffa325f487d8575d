#include "interp/intrinsics/intrinsics.h"

#include <array>

#include "interp/intrinsics/leaves.h"
#include "runtime/base/flags.h"
#include "runtime/objects/loader.h"
#include "runtime/objects/method.h"

namespace tosca::interp {

namespace {

using enum IntrinsicKind;
using enum Effect;
using namespace leaves;

#define UNSAFE(name, rest, ...) {"jdk/internal/misc/Unsafe", name, "(Ljava/lang/Object;J" rest, __VA_ARGS__}
// On x86 only a volatile store needs a fence; the other orderings just stop the compiler from moving accesses.
#define UNSAFE_ACCESSES(Name, D, type)                                       \
  UNSAFE("get" Name, ")" D, kUnsafeGet, kReads, type),                       \
      UNSAFE("get" Name "Volatile", ")" D, kUnsafeGet, kWrites, type, true), \
      UNSAFE("put" Name, D ")V", kUnsafePut, kWrites, type),                 \
      UNSAFE("put" Name "Release", D ")V", kUnsafePut, kWrites, type),       \
      UNSAFE("put" Name "Opaque", D ")V", kUnsafePut, kWrites, type),        \
      UNSAFE("put" Name "Volatile", D ")V", kUnsafePut, kWrites, type, true)
#define UNSAFE_UNALIGNED(Name, D, type)                            \
  UNSAFE("get" Name "Unaligned", ")" D, kUnsafeGet, kReads, type), \
      UNSAFE("put" Name "Unaligned", D ")V", kUnsafePut, kWrites, type)
#define UNSAFE_ATOMICS(Name, D, type)                                                               \
  UNSAFE("compareAndSet" Name, D D ")Z", kUnsafeCompareAndSet, kWrites, type, true),                \
      UNSAFE("compareAndExchange" Name, D D ")" D, kUnsafeCompareAndExchange, kWrites, type, true), \
      UNSAFE("getAndSet" Name, D ")" D, kUnsafeGetAndSet, kWrites, type, true)
#define BIT_OPERATIONS(className, D, type)                                             \
  {className, "bitCount", "(" D ")I", kBitCount, kPure, type},                         \
      {className, "numberOfLeadingZeros", "(" D ")I", kLeadingZeros, kPure, type},     \
      {className, "numberOfTrailingZeros", "(" D ")I", kTrailingZeros, kPure, type}, { \
    className, "reverseBytes", "(" D ")" D, kReverseBytes, kPure, type                 \
  }

const Intrinsic kIntrinsics[] = {
    {"java/lang/Object", "getClass", "()Ljava/lang/Class;", kGetClass, kPure, Type::kReference},
    {"java/lang/Object", "hashCode", "()I", kIdentityHash, kReads, Type::kReference},
    {"java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I", kIdentityHash, kReads, Type::kReference},
    {"java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", kCurrentThread, kPure},
    {"java/lang/Thread", "onSpinWait", "()V", kSpinWait, kWrites},

    {"java/lang/Float", "floatToRawIntBits", "(F)I", kSameBits, kPure, Type::kFloat},
    {"java/lang/Float", "intBitsToFloat", "(I)F", kSameBits, kPure, Type::kInt},
    {"java/lang/Double", "doubleToRawLongBits", "(D)J", kSameBits, kPure, Type::kDouble},
    {"java/lang/Double", "longBitsToDouble", "(J)D", kSameBits, kPure, Type::kLong},
    {"java/lang/Math", "sqrt", "(D)D", kSquareRoot, kPure, Type::kDouble},
    {"java/lang/StrictMath", "sqrt", "(D)D", kSquareRoot, kPure, Type::kDouble},
    {"java/lang/Math", "abs", "(D)D", kAbsolute, kPure, Type::kDouble},
    {"java/lang/Math", "abs", "(F)F", kAbsolute, kPure, Type::kFloat},
    {"java/lang/Math", "multiplyHigh", "(JJ)J", kMultiplyHigh, kPure, Type::kLong},
    BIT_OPERATIONS("java/lang/Integer", "I", Type::kInt),
    BIT_OPERATIONS("java/lang/Long", "J", Type::kLong),

    UNSAFE_ACCESSES("Boolean", "Z", Type::kBoolean),
    UNSAFE_ACCESSES("Byte", "B", Type::kByte),
    UNSAFE_ACCESSES("Char", "C", Type::kChar),
    UNSAFE_ACCESSES("Short", "S", Type::kShort),
    UNSAFE_ACCESSES("Int", "I", Type::kInt),
    UNSAFE_ACCESSES("Long", "J", Type::kLong),
    UNSAFE_ACCESSES("Float", "F", Type::kFloat),
    UNSAFE_ACCESSES("Double", "D", Type::kDouble),
    UNSAFE_ACCESSES("Reference", "Ljava/lang/Object;", Type::kReference),
    UNSAFE_UNALIGNED("Char", "C", Type::kChar),
    UNSAFE_UNALIGNED("Short", "S", Type::kShort),
    UNSAFE_UNALIGNED("Int", "I", Type::kInt),
    UNSAFE_UNALIGNED("Long", "J", Type::kLong),
    UNSAFE_ATOMICS("Int", "I", Type::kInt),
    UNSAFE_ATOMICS("Long", "J", Type::kLong),
    UNSAFE_ATOMICS("Reference", "Ljava/lang/Object;", Type::kReference),
    UNSAFE("getAndAddInt", "I)I", kUnsafeGetAndAdd, kWrites, Type::kInt, true),
    UNSAFE("getAndAddLong", "J)J", kUnsafeGetAndAdd, kWrites, Type::kLong, true),
    {"jdk/internal/misc/Unsafe", "loadFence", "()V", kUnsafeFence, kWrites},
    {"jdk/internal/misc/Unsafe", "storeFence", "()V", kUnsafeFence, kWrites},
    {"jdk/internal/misc/Unsafe", "fullFence", "()V", kUnsafeFence, kWrites, Type::kVoid, true},

#define LEAF_ROW(className, name, descriptor, effect, isShortcut, ...) \
  {className, name,       descriptor,                                  \
   kLeaf,     effect,     Type::kVoid,                                 \
   false,     isShortcut, reinterpret_cast<const void*>(&__VA_ARGS__)},
#define LEAF(className, name, descriptor, effect, ...) LEAF_ROW(className, name, descriptor, effect, false, __VA_ARGS__)
#define SHORTCUT(className, name, descriptor, ...) LEAF_ROW(className, name, descriptor, kWrites, true, __VA_ARGS__)
#include "interp/intrinsics/leaves.def"
};

// Open addressing on Method::selector.
constexpr uint32_t kIndexSize = 1024;
struct IndexEntry {
  uint32_t selector;
  uint32_t rowPlusOne;
};

std::array<IndexEntry, kIndexSize> buildIndex() {
  static_assert(std::size(kIntrinsics) < kIndexSize / 2);
  std::array<IndexEntry, kIndexSize> index{};
  for (uint32_t row = 0; row < std::size(kIntrinsics); row++) {
    uint32_t selector = selectorOf(kIntrinsics[row].name, kIntrinsics[row].descriptor);
    uint32_t place = selector;
    while (index[place % kIndexSize].rowPlusOne != 0) place++;
    index[place % kIndexSize] = {selector, row + 1};
  }
  return index;
}

bool isEnabled(const Intrinsic& intrinsic) {
  return intrinsic.kind != kLeaf || (flags::UseLeafIntrinsics && !(intrinsic.isShortcut && flags::UseCompiler));
}

}  // namespace

std::span<const Intrinsic> allIntrinsics() { return kIntrinsics; }

const Intrinsic* intrinsicOf(const Method* method) {
  static const std::array<IndexEntry, kIndexSize> index = buildIndex();
  for (uint32_t place = method->selector; index[place % kIndexSize].rowPlusOne != 0; place++) {
    IndexEntry entry = index[place % kIndexSize];
    const Intrinsic& candidate = kIntrinsics[entry.rowPlusOne - 1];
    if (entry.selector == method->selector && method->holder->name == candidate.className &&
        method->name() == candidate.name && method->descriptor() == candidate.descriptor &&
        method->holder->loader == Loader::boot()) {
      return isEnabled(candidate) ? &candidate : nullptr;
    }
  }
  return nullptr;
}

}  // namespace tosca::interp
