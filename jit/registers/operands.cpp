#include "jit/registers/operands.h"

#include "jit/graph/vector_program.h"

namespace tosca::jit {

using interp::IntrinsicKind;

namespace {

constexpr RegisterSet kRaxAndRdx = setOf(kRax, kRdx);
constexpr auto kImmediateOrMemory = static_cast<Accepts>(kImmediate | kMemory);

Accepts acceptsOfTest(const Node* node, uint32_t input) {
  if (input >= 2) return isFlagSelect(node) ? kImmediate : kMemory;  // what a select chooses from
  if (input == 0 || node->test == Test::kStorable) return kOnlyRegister;
  if (node->test == Test::kBits || node->test >= Test::kSubtype) return kImmediate;
  return node->test == Test::kInteger ? kImmediateOrMemory : kMemory;
}

RegisterSet registersOf(const VectorProgram& program) {
  static_assert(std::size(kVectorPointers) == VectorProgram::kMostPointers);
  RegisterSet taken = kVectorRegisters | setOf(kRax, kRcx, kRdx);
  for (const Register pointer : std::span(kVectorPointers, program.pointerCount)) taken |= setOf(pointer);
  return taken;
}

}  // namespace

bool fitsImmediate(const Node* value) {
  return value->op == Op::kConstant && value->bits == static_cast<int32_t>(value->bits);
}

bool isShiftAndAdd(const Node* node) {
  if (node->op != Op::kMul || isFloating(node->type) || node->hasMemoryOperand() || !fitsImmediate(node->inputs[1])) {
    return false;
  }
  const int64_t factor = node->inputs[1]->bits;
  constexpr int64_t kLargestByAddress = 9;  // 3, 5 and 9 are one `lea`
  return factor > 0 && (std::has_single_bit<uint64_t>(factor + 1)
                            ? factor > 3
                            : std::has_single_bit<uint64_t>(factor - 1) && factor > kLargestByAddress);
}

bool isFlagSelect(const Node* node) {
  if (node->op != Op::kSelect || node->type != Type::kInt) return false;
  const Node* ifTrue = node->inputs[2];
  const Node* ifFalse = node->inputs[3];
  return (ifTrue->isConstant(1) && ifFalse->isConstant(0)) || (ifTrue->isConstant(0) && ifFalse->isConstant(1));
}

Needs needsOf(const Node* node) {
  switch (node->op) {
    case Op::kParameter: return {.result = kArgumentOrder[node->argumentIndex]};
    case Op::kCaught: return {.result = kRax};
    case Op::kDeclined: return {.result = kRdx};
    case Op::kDiv:
    case Op::kRem:
      if (isFloating(node->type)) return {};
      return {.clobbered = kRaxAndRdx, .result = node->op == Op::kDiv ? kRax : kRdx};
    case Op::kIntrinsic:
      if (node->intrinsic->kind == IntrinsicKind::kMultiplyHigh) return {.clobbered = kRaxAndRdx, .result = kRdx};
      return {};
    case Op::kMul: return {.temporaries = isShiftAndAdd(node)};
    case Op::kIdentityHash: return {.resultMayBeInput = false};
    case Op::kStore:
      // For compressing the reference and the write barrier.
      return {.temporaries = node->access.type == Type::kReference && !node->storedValue()->isConstant(0)};
    case Op::kAtomic: return {.clobbered = setOf(kRax), .temporaries = 1, .result = kRax};
    case Op::kLeafCall:
      return {.clobbered = kAllRegisters & ~kKeptByC, .result = isFloating(node->type) ? kFirstVector : kRax};
    case Op::kCall: return {.clobbered = kAllRegisters, .result = kRax};
    case Op::kVectorRounds: return {.clobbered = registersOf(*node->vectorProgram), .result = kRax};
    case Op::kCount:
    case Op::kUnlock: return {.temporaries = 1};
    case Op::kLock: return {.clobbered = setOf(kRax), .temporaries = 1};
    case Op::kSwitch: return {.temporaries = 2};
    case Op::kNew:
    case Op::kNewArray:
    case Op::kBox:
      return {.clobbered = setOf(kTopRegister), .temporaries = node->op == Op::kBox, .resultMayBeInput = false};
    case Op::kGuard:
    case Op::kBranch:
      if (node->test == Test::kStorable) return {.temporaries = 3};
      return {.temporaries = node->test >= Test::kSubtype};
    case Op::kConstant:
    case Op::kUnallocated:
    case Op::kObject:
    case Op::kPhi:
    case Op::kAdd:
    case Op::kSub:
    case Op::kNeg:
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kRotate:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kConvert:
    case Op::kCompare:
    case Op::kMoveBits:
    case Op::kSelect:
    case Op::kMirror:
    case Op::kAnchor:
    case Op::kPin:
    case Op::kNarrow:
    case Op::kCheckpoint:
    case Op::kLoopEntry:
    case Op::kLoad:
    case Op::kReadThread:
    case Op::kWriteThread:
    case Op::kFence:
    case Op::kKeepAlive:
    case Op::kReduced:
    case Op::kPoll:
    case Op::kCheckReservedZone:
    case Op::kGoto:
    case Op::kMayThrow:
    case Op::kReturn:
    case Op::kThrow:
    case Op::kDeoptimize:
    case Op::kUnreachable: break;
  }
  return {};
}

Accepts acceptsOf(const Node* node, uint32_t input) {
  if (node->hasMemoryOperand()) return input == 0 && node->isTest() ? kImmediate : kOnlyRegister;
  if (node->isTest()) return acceptsOfTest(node, input);
  switch (node->op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kCompare:
      if (input == 0) return kOnlyRegister;
      return isFloating(node->inputs[1]->type) ? kMemory : kImmediateOrMemory;
    case Op::kDiv:
    case Op::kRem:
      if (isFloating(node->type)) return input == 0 ? kOnlyRegister : kMemory;
      return input == 0 ? kAnything : kOnlyRegister;
    case Op::kShl:
    case Op::kShr:
    case Op::kRotate:
    case Op::kUshr: return input == 0 ? kOnlyRegister : kImmediate;
    case Op::kStore: return input + 1 == node->inputs.size() ? kImmediate : kOnlyRegister;
    case Op::kNewArray: return kImmediate;
    case Op::kBox: return input == 0 ? kOnlyRegister : kAnything;
    case Op::kCall:
    case Op::kLeafCall:
    case Op::kVectorRounds:
    case Op::kKeepAlive:
    case Op::kReturn:
    case Op::kThrow: return kAnything;
    default: return kOnlyRegister;
  }
}

}  // namespace tosca::jit
