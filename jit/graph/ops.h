// What each operation is like. The passes ask a node for its traits, and never for its place in the list of ops.
#pragma once

#include <cstdint>

namespace tosca::jit {

enum class Op : uint8_t {
#define OP(name, inputs, result, traits) k##name,
#include "jit/graph/ops.def"
#undef OP
};

// A node starts with the traits of its op. An ordered access and a leaf call that writes add to them.
enum class Traits : uint16_t {
  kNoTraits = 0,
  kPure = 1 << 0,            // a function of its inputs, so it may be reused, and moved as its dependences allow
  kNeedsProof = 1 << 1,      // it would fault or read nonsense, but for the tests that it depends on
  kStays = 1 << 2,           // it must run even if its value is not used
  kUnrepeatable = 1 << 3,    // the interpreter must not do it a second time
  kOrders = 1 << 4,          // no access moves across it, and any memory may differ afterwards
  kWritesElements = 1 << 5,  // the elements of any array may differ afterwards
  kSafepoint = 1 << 6,       // the collector may run in it, and its frame may be deoptimised; it has a `state`
  kResumable = 1 << 7,       // exits that follow may hand its `state` to the interpreter
  kExits = 1 << 8,           // it may deoptimise; it has a `resumePoint` and a `trap`
  kMarker = 1 << 9,          // it is for the passes only, and has no machine code
  kEndsBlock = 1 << 10,

  kEffect = kStays | kUnrepeatable,
  kControl = kStays | kEndsBlock,
};

constexpr Traits operator|(Traits left, Traits right) {
  return static_cast<Traits>(static_cast<uint16_t>(left) | static_cast<uint16_t>(right));
}

struct OpRow {
  const char* name;
  const char* inputs;
  char result;
  Traits traits;
};

inline const OpRow& rowOf(Op op) {
  using enum Traits;
  static constexpr OpRow kRows[] = {
#define OP(name, inputs, result, traits) {#name, inputs, result, traits},
#include "jit/graph/ops.def"
#undef OP
  };
  return kRows[static_cast<int>(op)];
}

constexpr bool isArithmetic(Op op) { return op >= Op::kAdd && op <= Op::kXor; }
constexpr bool isShift(Op op) { return op == Op::kShl || op == Op::kShr || op == Op::kUshr; }
constexpr bool isDivision(Op op) { return op == Op::kDiv || op == Op::kRem; }
constexpr bool isCommutative(Op op) {
  return op == Op::kAdd || op == Op::kMul || op == Op::kAnd || op == Op::kOr || op == Op::kXor;
}

}  // namespace tosca::jit
