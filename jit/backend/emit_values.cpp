// The nodes inside a block. Nearly each is one template.
#include "interp/shared/templates/arithmetic.h"
#include "interp/shared/templates/calls.h"
#include "interp/shared/templates/intrinsics.h"
#include "interp/shared/templates/objects.h"
#include "jit/backend/code_generator.h"
#include "jit/code/recompilation.h"
#include "runtime/base/flags.h"

namespace tosca::jit {

namespace templates = interp::templates;
using classfile::Opcode;
using templates::Operation;

void CodeGenerator::emitCount(const Node* node) {
  as_.mov(temporary(node, 0), Imm(node->counter));
  as_.inc(x86::dword_ptr(temporary(node, 0)));
}

// Each round of such a loop would have to wait for the countdown in memory, and new counts would hardly improve it.
bool CodeGenerator::isTight(const Loop* loop) const {
  constexpr uint32_t kMostNodes = 24;
  uint32_t nodes = 0;
  for (const Block* block : loop->blocks) nodes += block->isCold ? 0 : block->nodes.size();
  return nodes <= kMostNodes && plan_.of(loop).firstCall == kNoPosition;
}

void CodeGenerator::emitPoll(const Node* node, const Label& slow) {
  const Loop* loop = node->block->loop;
  if (compilation_.countsDown && (compilation_.stage == Stage::kCounting || loop == nullptr || !isTight(loop))) {
    as_.sub(interp::absolute(&code_.countdown, sizeof(int32_t)), loop != nullptr ? kTicksPerRound : kTicksPerCall);
    as_.jle(slow);
  }
  if (flags::DeoptimizeALot) {  // then every poll goes to the runtime
    as_.jmp(slow);
  } else {
    templates::poll(as_, slow);
  }
}

void CodeGenerator::emitWithSlowPath(const Node* node) {
  const SlowPathEntry slow = addSlowPath(node);
  if (node->op == Op::kLock) {
    templates::lock(as_, inputRegister(node, 0), slow.entry, temporary(node, 0));
  } else if (node->op == Op::kUnlock) {
    templates::unlock(as_, inputRegister(node, 0), slow.entry, temporary(node, 0));
  } else if (node->op == Op::kCheckReservedZone) {
    templates::checkReservedZone(as_, slow.entry);
  } else {
    emitPoll(node, slow.entry);
  }
  as_.bind(slow.resume);
}

void CodeGenerator::emitArithmetic(const Node* node) {
  auto operation = static_cast<Operation>(static_cast<int>(node->op) - static_cast<int>(Op::kAdd));
  Operand left = input(node, 0);
  Operand right;
  if (node->op != Op::kNeg) right = node->hasMemoryOperand() ? addressOf(node, 1, node->inputs.size()) : input(node, 1);

  if (isFloating(node->type) && node->op <= Op::kDiv && left != result(node) && __builtin_cpu_supports("avx")) {
    // AVX has a third operand, which saves a move.
    using enum x86::Inst::Id;
    constexpr x86::Inst::Id kInstructions[][2] = {
        {kIdVaddss, kIdVaddsd}, {kIdVsubss, kIdVsubsd}, {kIdVmulss, kIdVmulsd}, {kIdVdivss, kIdVdivsd}};
    as_.emit(kInstructions[static_cast<int>(operation)][isWide(node->type)], result(node), left, right);
  } else if (isFloating(node->type)) {
    // SSE overwrites its left operand, so that moves to the result first, which must not destroy the right one.
    Xmm accumulator = result(node).as<Xmm>();
    const Xmm scratch = registerOf(kScratchVector, node->type).as<Xmm>();
    if (right == accumulator && left != accumulator) {
      if (templates::isCommutative(operation)) {
        std::swap(left, right);
      } else {
        as_.move(scratch, right);
        right = scratch;
      }
    }
    as_.move(accumulator, left);
    if (node->op == Op::kNeg) return templates::floatNegate(as_, node->type, accumulator);
    if (node->op == Op::kRem) return templates::floatRemainder(as_, node->type, accumulator, right, scratch);
    templates::floatOperation(as_, operation, node->type, accumulator, right);
  } else if (isDivision(node->op)) {
    as_.move(interp::sized(x86::rax, node->type), left);
    templates::divide(as_, right.as<Gp>());
  } else if (isShiftAndAdd(node)) {
    const int64_t factor = node->inputs[1]->bits;
    const bool adds = std::has_single_bit<uint64_t>(factor - 1);
    const Gp copy = interp::sized(temporary(node, 0), node->type);
    as_.mov(copy, left.as<Gp>());
    templates::integerOperation(as_, Operation::kShl, result(node).as<Gp>(), left.as<Gp>(),
                                Imm(std::countr_zero<uint64_t>(adds ? factor - 1 : factor + 1)));
    as_.emit(adds ? x86::Inst::kIdAdd : x86::Inst::kIdSub, result(node), copy);
  } else {
    templates::integerOperation(as_, operation, result(node).as<Gp>(), left.as<Gp>(), right);
  }
  addPoint(node, PointKind::kFault);
}

CondCode CodeGenerator::emitComparison(const Node* node) {
  auto condition = static_cast<CondCode>(node->condition);
  Operand left = input(node, 0);
  if (node->hasMemoryOperand()) {
    as_.emit(x86::Inst::kIdCmp, addressOf(node, 1, node->inputs.size()), left);
    addPoint(node, PointKind::kFault);
    return x86::reverseCond(condition);  // x86 wants the memory on the left, if the other is an immediate
  }
  Operand right = input(node, 1);
  if (node->test >= Test::kSumFits) {
    constexpr x86::Inst::Id kTrials[] = {x86::Inst::kIdAdd, x86::Inst::kIdSub, x86::Inst::kIdImul};
    const Gp trial = interp::sized(temporary(node, 0), node->inputs[0]->type);
    as_.move(trial, left);
    as_.emit(kTrials[static_cast<int>(node->test) - static_cast<int>(Test::kSumFits)], trial, right);
    return condition == CondCode::kE ? CondCode::kNO : CondCode::kO;
  }
  if (node->test == Test::kBits) {
    as_.emit(x86::Inst::kIdTest, left, right);
  } else if (node->test != Test::kInteger) {
    const bool isNanLess = node->test == Test::kFloatNanLess;
    const Opcode opcode = node->inputs[0]->type == Type::kDouble ? (isNanLess ? Opcode::kDcmpl : Opcode::kDcmpg)
                                                                 : (isNanLess ? Opcode::kFcmpl : Opcode::kFcmpg);
    return templates::compare(as_, opcode, left.as<x86::Reg>(), right, condition);
  } else if (node->inputs[1]->isConstant(0)) {
    as_.emit(x86::Inst::kIdTest, left, left);  // the same flags as a compare with zero, and shorter
  } else {
    as_.emit(x86::Inst::kIdCmp, left, right);
  }
  return condition;
}

void CodeGenerator::emitSelect(const Node* node) {
  CondCode holds = emitComparison(node);
  Gp target = result(node).as<Gp>();
  if (isFlagSelect(node)) {
    as_.set(node->inputs[2]->isConstant(1) ? holds : x86::negateCond(holds), target.r8());
    as_.movzx(target, target.r8());
    return;
  }
  // The result starts as one value and may be overwritten by the other. If it holds one already, it starts as that.
  Operand chosen = input(node, 2);
  Operand other = input(node, 3);
  if (chosen == target) {
    std::swap(chosen, other);
    holds = x86::negateCond(holds);
  }
  as_.move(target, other);
  as_.emit(x86::Inst::cmovccFromCond(holds), target, chosen);
}

void CodeGenerator::emitIntrinsic(const Node* node) {
  const interp::Intrinsic& intrinsic = *node->intrinsic;
  if (intrinsic.isFloat()) {
    List<Xmm> vectors;
    for (uint32_t i = 0; i < node->inputs.size(); i++) vectors.add(input(node, i).as<Xmm>());
    return templates::floatIntrinsic(as_, intrinsic, result(node), {vectors.begin(), vectors.size()},
                                     registerOf(kScratchVector, intrinsic.type).as<Xmm>());
  }
  List<Gp> arguments;
  for (uint32_t i = 0; i < node->inputs.size(); i++) arguments.add(inputRegister(node, i));
  Gp target = node->type != Type::kVoid ? result(node).as<Gp>() : Gp();
  Label declined = intrinsic.mayDecline() ? as_.newLabel() : Label();
  if (intrinsic.mayDecline()) as_.xor_(target.r32(), target.r32());  // zero then stands for "declined"
  templates::integerIntrinsic(as_, intrinsic, target, {arguments.begin(), arguments.size()}, declined);
  if (intrinsic.mayDecline()) as_.bind(declined);
}

void CodeGenerator::emitLoad(const Node* node) {
  templates::load(as_, node->access.type, result(node), addressOf(node, 0, node->inputs.size()));
  addPoint(node, PointKind::kFault);
}

void CodeGenerator::emitAtomic(const Node* node) {
  Gp values[] = {inputRegister(node, 2), inputRegister(node, node->inputs.size() - 1)};
  templates::unsafeAccess(as_, *node->intrinsic, x86::ptr(inputRegister(node, 0), inputRegister(node, 1)), values,
                          temporary(node, 0));
  addPoint(node, PointKind::kFault);
}

void CodeGenerator::emitStore(const Node* node) {
  uint32_t last = node->inputs.size() - 1;
  Mem place = addressOf(node, 0, last);
  Operand value = input(node, last);
  bool storesObject = node->access.type == Type::kReference && !value.isImm();
  if (storesObject) {
    templates::storeReferenceWithoutBarrier(as_, place, value.as<Gp>(), temporary(node, 0));
  } else {
    templates::store(as_, node->access.type, place, value);
  }
  addPoint(node, PointKind::kFault);
  // Null needs no write barrier, since no collection has to find it.
  if (storesObject && !node->is(Node::kNoBarrier)) templates::writeBarrier(as_, place, temporary(node, 0));
  if (node->is(Node::kFenced)) templates::storeLoadFence(as_);
}

// An array's class may be known only when the code runs.
Operand CodeGenerator::classOperand(const Node* allocation) {
  bool isInput = allocation->op == Op::kNewArray && allocation->inputs.size() == 2;
  return isInput ? input(allocation, 1) : Imm(lowAddress(allocation->allocated));
}

void CodeGenerator::emitAllocation(const Node* node) {
  Gp object = result(node).as<Gp>();
  Operand type = classOperand(node);
  const SlowPathEntry slow = addSlowPath(node);
  Label done;
  if (node->op == Op::kBox) {
    // A small box must be the one from the cache, as valueOf() promises.
    Label isLarge = as_.newLabel();
    done = as_.newLabel();
    Gp index = interp::sized(temporary(node, 0), node->access.type);
    as_.lea(index, x86::ptr(inputRegister(node, 0).r64(), -kSmallestCachedBox));
    as_.cmp(index, node->inputs[2]->bits);
    as_.short_().jae(isLarge);
    as_.mov(object, memoryOf(node->inputs[1]));
    templates::load(as_, Type::kReference, object, templates::element(object, index, Type::kReference));
    as_.short_().jmp(done);
    as_.bind(isLarge);
  }
  const Gp end = x86::gpq(kTopRegister);
  const Operand top = guessBufferTop(node);
  if (node->op == Op::kNewArray) {
    templates::allocateArray(as_, object, type, node->allocated->elementShift, input(node, 0), slow.entry, end, top);
  } else {
    templates::allocateInstance(as_, object, type, Imm(node->allocated->instanceBytes), slow.entry, end, top);
  }
  as_.bind(slow.resume);
  if (node->op != Op::kBox) return;
  templates::store(as_, node->access.type, x86::ptr(object, node->access.offset), input(node, 0));
  as_.bind(done);
}

}  // namespace tosca::jit
