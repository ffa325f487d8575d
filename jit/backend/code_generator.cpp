#include "jit/backend/code_generator.h"

#include "interp/peaks/peaks.h"
#include "interp/shared/stubs/stubs.h"
#include "interp/shared/templates/arithmetic.h"
#include "interp/shared/templates/calls.h"
#include "interp/shared/templates/objects.h"
#include "interp/tiering/transfer/tiering.h"
#include "jit/backend/block_order.h"
#include "jit/backend/machine_code.h"
#include "runtime/base/fatal.h"
#include "runtime/spaces/code_space.h"

namespace tosca::jit {

namespace templates = interp::templates;

bool emitMachineCode(const Compilation& compilation, const Plan& plan, CompiledCode& code, BitSpan usedObjects) {
  return CodeGenerator(compilation, plan, code, usedObjects).run();
}

CodeGenerator::CodeGenerator(const Compilation& compilation, const Plan& plan, CompiledCode& code, BitSpan usedObjects)
    : compilation_(compilation),
      plan_(plan),
      code_(code),
      usedObjects_(usedObjects),
      labels_(makeArray<Label>(plan.graph.blocks.size())),
      destinations_(makeArray<const Block*>(plan.graph.blocks.size())) {}

void CodeGenerator::emitPrologue() {
  code_.frameBytes = (plan_.slotCount * sizeof(Value) + 15) & ~15U;  // calls need rsp aligned to 16 bytes
  code_.stackBytes = std::max<size_t>(code_.frameBytes, compilation_.interpretedBytes + interp::kAdapterFrameBytes);
  beginPositions();
  hasFrame_ = needsFrame();
  if (hasFrame_) {
    as_.push(kFrame);
    as_.mov(kFrame, x86::rsp);
    // A loop is entered only if its frame fits.
    if (!compilation_.isLoopEntry()) {
      templates::probeStack(as_, code_.stackBytes);
      if (interp::isRecordingPeaks()) checkForNewPeak();
    }
    if (code_.frameBytes != 0) as_.sub(x86::rsp, code_.frameBytes);
  }
}

void CodeGenerator::emitBlocks() {
  skipEmptyBlocks();
  List<Block*> order = orderBlocks(plan_.graph);
  order.removeIf([&](const Block* block) { return destinations_[block->id] != block; });
  const BitSpan isAligned = makeBitSpan(plan_.graph.loops.size());
  for (uint32_t i = 0; i < order.size(); i++) {
    const Block* block = order[i];
    next_ = i + 1 < order.size() ? order[i + 1] : nullptr;
    if (block->loop != nullptr && !isAligned.contains(block->loop->index)) {
      isAligned.add(block->loop->index);
      alignLoop(block, order[i - 1]);
    }
    emitBlock(block);
    if (!block->isCold) code_.hotBytes = as_.offset();
  }
}

bool CodeGenerator::run() {
  emitPrologue();
  emitBlocks();
  if (compilation_.report != nullptr) comments_.add({static_cast<uint32_t>(as_.offset()), nullptr});
  emitOutOfLine();
  uint32_t instructionBytes = as_.offset();
  emitTables();
  writePoints();

  size_t bytes = as_.offset();
  // Counting code must not stay for good, and its successor frees about as much as it takes.
  const Need need =
      compilation_.stage == Stage::kFinal && compilation_.job.report == nullptr ? Need::kVital : Need::kOrdinary;
  char* memory = allocateCode(CodeRegion::kCompiled, bytes, need);
  if (memory == nullptr) return false;
  as_.finish(memory);
  registerCode(&code_, memory, memory + bytes);
  code_.instructionBytes = instructionBytes;
  if (compilation_.report != nullptr) fillReport(*compilation_.report);
  return true;
}

// A method that cannot be seen by the runtime, and spills nothing, needs none.
bool CodeGenerator::needsFrame() const {
  auto usesFrame = [](const Node* node) {
    return node->state != nullptr || node->faultGuard != nullptr || node->op == Op::kLeafCall ||
           node->op == Op::kUnlock || node->op == Op::kThrow;
  };
  auto hasUser = [&](const Block* block) { return std::ranges::any_of(block->nodes, usesFrame); };
  return plan_.slotCount != 0 || std::ranges::any_of(plan_.graph.blocks, hasUser);
}

// Most of the blocks that split edges turn out to need no move.
void CodeGenerator::skipEmptyBlocks() {
  const List<Block*>& blocks = plan_.graph.blocks;
  for (uint32_t id = blocks.size(); id-- > 0;) {
    const Block* block = blocks[id];
    destinations_[id] = block;
    if (id == 0 || block->nodes.size() != 1 || block->last()->op != Op::kGoto) continue;
    auto isStored = [&](const Node* phi) { return plan_.of(phi).isStoredAtOnce; };
    if (std::ranges::any_of(block->phis, isStored) ||
        std::ranges::any_of(plan_.of(block).exitMoves, [&](const Move& move) { return plan_.isNeeded(move); })) {
      continue;
    }
    const Block* next = block->successors[0];
    destinations_[id] = next->id > id ? destinations_[next->id] : next;
  }
}

Label CodeGenerator::labelOf(const Block* block) {
  Label& label = labels_[destinations_[block->id]->id];
  if (!label.isLabel()) label = as_.newLabel();
  return label;
}

void CodeGenerator::jumpTo(const Block* block) {
  if (destinations_[block->id] != next_) as_.jmp(labelOf(block));
}

// An aligned loop takes fewer fetches, which matters only if it makes no call. Padding costs nothing after a jump, and
// little if it runs much less often than the loop.
void CodeGenerator::alignLoop(const Block* first, const Block* previous) {
  constexpr float kRoundsToAlign = 8;
  if (first->isCold || plan_.of(first->loop).firstCall != kNoPosition) return;
  auto isFirst = [&](const Block* next) { return destinations_[next->id] == first; };
  if (std::ranges::none_of(previous->successors, isFirst) || first->frequency > kRoundsToAlign * previous->frequency) {
    as_.align(asmjit::AlignMode::kCode, 16);
  }
}

void CodeGenerator::emitBlock(const Block* block) {
  as_.bind(labelOf(block));
  for (const Node* phi : block->phis) storeIfWanted(phi);
  for (const Node* node : block->nodes) {
    if (compilation_.report != nullptr) comments_.add({static_cast<uint32_t>(as_.offset()), node});
    notePosition(node->origin);
    for (const Move& move : plan_.of(node).moves) {
      if (!plan_.isNeeded(move)) continue;
      transfer(move.source, placeOf(move.source, move.from),
               operandAt(placeOf(move.source, move.to), move.source->type));
    }
    if (code_.forcedExits.isOn) failNowAndThen(node);
    emitNode(node);
    if (node->type != Type::kVoid) storeIfWanted(node);
  }
}

void CodeGenerator::emitNode(const Node* node) {
  switch (node->op) {
    case Op::kConstant:
    case Op::kUnallocated:
    case Op::kObject:
    case Op::kPhi:
    case Op::kAnchor:
    case Op::kPin:
    case Op::kNarrow:
    case Op::kCheckpoint:
    case Op::kLoopEntry: fatal("the emitter has met " + describe(*node));
    // The allocator has done all that these need.
    case Op::kParameter:
    case Op::kCaught:
    case Op::kDeclined:
    case Op::kKeepAlive: return;
    case Op::kCount: return emitCount(node);

    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kDiv:
    case Op::kRem:
    case Op::kNeg:
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor: return emitArithmetic(node);
    case Op::kConvert: return templates::convert(as_, node->opcode, result(node), input(node, 0).as<x86::Reg>());
    case Op::kCompare:
      return templates::compareThreeWay(as_, node->opcode, result(node).as<Gp>(), input(node, 0).as<x86::Reg>(),
                                        input(node, 1));
    case Op::kMoveBits: return as_.move(result(node), input(node, 0));
    case Op::kRotate:
      as_.move(result(node), input(node, 0));
      as_.rol(result(node).as<Gp>(), Imm(node->inputs[1]->bits & 63));
      return;
    case Op::kSelect: return emitSelect(node);
    case Op::kMirror: return templates::loadMirror(as_, result(node).as<Gp>(), inputRegister(node, 0));
    case Op::kIntrinsic:
    case Op::kIdentityHash:
    case Op::kReadThread:
    case Op::kWriteThread:
    case Op::kFence: return emitIntrinsic(node);

    case Op::kGuard: return jumpIf(node, false, addExit(node, PointKind::kGuard));
    case Op::kLoad: return emitLoad(node);
    case Op::kStore: return emitStore(node);
    case Op::kAtomic: return emitAtomic(node);
    case Op::kNew:
    case Op::kNewArray:
    case Op::kBox: return emitAllocation(node);
    case Op::kLock:
    case Op::kUnlock:
    case Op::kPoll:
    case Op::kCheckReservedZone: return emitWithSlowPath(node);
    case Op::kCall:
    case Op::kLeafCall: return emitCall(node);
    case Op::kVectorRounds: return emitVectorRounds(node);
    case Op::kReduced: return as_.move(result(node), x86::xmm(node->vectorRegister));

    case Op::kGoto: return emitGoto(node->block);
    case Op::kMayThrow: return jumpTo(node->block->successors[0]);
    case Op::kBranch: return emitBranch(node);
    case Op::kSwitch: return emitSwitch(node, {node->cases->begin(), node->cases->size()}, true);
    case Op::kReturn:
    case Op::kThrow: return emitLeaving(node);
    case Op::kDeoptimize:
      as_.callAddress(stubs_.deoptimize);
      return addPoint(node, node->is(Node::kRethrows) ? PointKind::kRethrow : PointKind::kGuard);
    case Op::kUnreachable: as_.ud2();
  }
}

void CodeGenerator::emitGoto(const Block* block) {
  List<Transfer> transfers;
  for (const Move& move : plan_.of(block).exitMoves) {
    if (plan_.isNeeded(move)) {
      transfers.add({move.source, placeOf(move.source, move.from), placeOf(move.destination, move.to)});
    }
  }
  transferAll(transfers);
  jumpTo(block->successors[0]);
}

void CodeGenerator::emitBranch(const Node* node) {
  const List<Block*>& successors = node->block->successors;
  bool firstFollows = destinations_[successors[0]->id] == next_;
  bool secondFollows = destinations_[successors[1]->id] == next_;
  // If neither follows, one side takes two jumps: not the one that stays in the loop, nor else the likelier.
  bool prefersFirst = successors[0]->loop != successors[1]->loop ? successors[0]->loop == node->block->loop
                                                                 : successors[0]->frequency > successors[1]->frequency;
  bool outcome = !firstFollows && (secondFollows || prefersFirst);
  jumpIf(node, outcome, labelOf(successors[outcome ? 0 : 1]));
  jumpTo(successors[outcome ? 1 : 0]);
}

// With the result or the exception in rax.
void CodeGenerator::emitLeaving(const Node* node) {
  if (!node->inputs.empty()) {
    const Node* value = node->inputs[0];
    transfer(value, placeOf(value, plan_.of(node).inputs[0]), interp::sized(x86::rax, value->type));
  }
  if (node->op == Op::kThrow) {
    as_.mov(x86::rsp, kFrame);
    return as_.jumpAddress(interp::stubs().throwException);
  }
  if (code_.frameBytes != 0) {
    as_.leave();
  } else if (hasFrame_) {
    as_.pop(kFrame);
  }
  as_.ret();
}

// For -XX:StressSeed: an exit is taken although its check holds, whenever the code's countdown runs out.
void CodeGenerator::failNowAndThen(const Node* node) {
  auto countDown = [&](PointKind kind) {
    as_.sub(interp::absolute(&code_.forcedExits.countdown, sizeof(int32_t)), 1);
    as_.jle(addExit(node, kind));
  };
  if (node->faultGuard != nullptr) {
    countDown(PointKind::kFault);
  } else if (node->op == Op::kGuard) {
    countDown(PointKind::kGuard);
  }
}

void CodeGenerator::jumpIf(const Node* test, bool outcome, const Label& target) {
  if (test->test != Test::kSubtype && test->test != Test::kStorable) {
    CondCode holds = emitComparison(test);
    as_.j(outcome ? holds : x86::negateCond(holds), target);
    return;
  }
  bool jumpsOnSuccess = outcome == (test->condition == Condition::kEqual);
  Gp left = inputRegister(test, 0);
  Operand right = input(test, 1);
  if (test->test == Test::kSubtype && right.isImm()) {
    const Class* wanted = fromLowAddress<Class>(test->inputs[1]->bits);
    return templates::jumpOnSubtype(as_, left, wanted, jumpsOnSuccess, target, temporary(test, 0));
  }
  // These two can only jump on failure.
  Label failed = jumpsOnSuccess ? as_.newLabel() : target;
  if (test->test == Test::kStorable) {
    templates::checkArrayStore(as_, left, right.as<Gp>(), failed, temporary(test, 0), temporary(test, 1),
                               temporary(test, 2));
  } else {
    templates::checkSubtype(as_, left, right.as<Gp>(), failed, temporary(test, 0));
  }
  if (!jumpsOnSuccess) return;
  as_.jmp(target);
  as_.bind(failed);
}

}  // namespace tosca::jit
