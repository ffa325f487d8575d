// Methods of the JDK that the tiers carry out themselves instead of calling. Each is either a template, for what takes
// a few instructions, or a leaf function in C++, for loops. Either may decline, and then the real method runs, so an
// intrinsic never has to throw. runtime/library/supplied.def lists them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/base/java_type.h"

namespace tosca {
struct Method;
}

namespace tosca::interp {

enum class IntrinsicKind : uint8_t {
  kNone,
  kLeaf,
  kSameBits,  // Float.floatToRawIntBits and its kin
  // These take floats or doubles.
  kSquareRoot,
  kAbsolute,
  kFloor,
  kCeiling,
  kRoundToEven,       // Math.rint
  kFusedMultiplyAdd,  // only where the processor has it
  kMinimum,
  kMaximum,
  kRoundHalfUp,  // Math.round, which answers an int for a float and a long for a double
  // These take integers or references.
  kBitCount,
  kLeadingZeros,
  kTrailingZeros,
  kReverseBytes,
  kMultiplyHigh,
  kGetClass,
  kIdentityHash,  // declines for null, and until the object has one
  // These read a member of the Thread, and those after them write their last argument to one.
  kCurrentThread,
  kCarrierThread,
  kScopedValueCache,
  kSetCurrentThread,
  kSetScopedValueCache,
  kSpinWait,
  // Unsafe's, on (this, base, offset, ...). `type` is what lies there.
  kUnsafeGet,
  kUnsafePut,  // kWritesArrays if it orders nothing; with another base than an array, it still writes a field
  kUnsafeCompareAndSet,
  kUnsafeCompareAndExchange,
  kUnsafeGetAndAdd,
  kUnsafeGetAndSet,
  kUnsafeFence,   // on (this)
  kRealFunction,  // a leaf that takes and returns doubles as C does, and cannot decline
};

// A leaf function takes up to six arguments as a compiled call passes them, and returns this, in rax and rdx. It does
// not collect, block or throw. If it declines, it has changed only what the real method will change too.
struct LeafResult {
  uint64_t bits;
  uint64_t declined;
};

// What a compiler must assume about the memory that an intrinsic touches.
enum class Effect : uint8_t {
  kPure,
  kReads,         // the heap
  kWritesArrays,  // their elements, and no fields
  kWrites,        // anything; and no access moves across it
};

struct Intrinsic {
  IntrinsicKind kind = IntrinsicKind::kNone;
  Effect effect = Effect::kWrites;
  Type type = Type::kVoid;  // of the first operand, but for Unsafe
  bool isVolatile = false;
  bool isShortcut = false;  // see supplied.def
  const void* leaf = nullptr;

  // Of its method.
  std::string_view name() const;
  std::string_view descriptor() const;

  bool mayDecline() const { return kind == IntrinsicKind::kLeaf || kind == IntrinsicKind::kIdentityHash; }
  // Which of templates/intrinsics.h it needs, if it is no leaf.
  bool isFloat() const { return kind >= IntrinsicKind::kSquareRoot && kind <= IntrinsicKind::kRoundHalfUp; }
  bool readsThread() const { return kind >= IntrinsicKind::kCurrentThread && kind <= IntrinsicKind::kScopedValueCache; }
  bool writesThread() const {
    return kind == IntrinsicKind::kSetCurrentThread || kind == IntrinsicKind::kSetScopedValueCache;
  }
  bool isUnsafeAccess() const { return kind >= IntrinsicKind::kUnsafeGet && kind < IntrinsicKind::kUnsafeFence; }
};

// One for each row of supplied.def, whether it has an intrinsic or not.
std::span<const Intrinsic> allIntrinsics();

// For a compiler that needs a template with no call in sight.
const Intrinsic& firstIntrinsicOf(IntrinsicKind kind);

// Null for most methods. Any thread may ask.
const Intrinsic* intrinsicOf(const Method* method);

}  // namespace tosca::interp
