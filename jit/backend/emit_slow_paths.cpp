// What follows the method's blocks: slow paths, which call the runtime and come back, and exits, which deoptimise. Both
// are deoptimisation points, as calls are.
#include "interp/peaks/peaks.h"
#include "interp/shared/templates/objects.h"
#include "jit/backend/code_generator.h"
#include "jit/code/patching.h"
#include "runtime/threads/thread.h"

namespace tosca::jit {

namespace {

Mem slowPathValue(size_t index) {
  return MEMBER(kThread, Thread, slowPathValues[0]).cloneAdjusted(index * sizeof(Value));
}

}  // namespace

void CodeGenerator::emitOutOfLine() {
  for (const SlowPathEntry& slowPath : slowPaths_) {
    notePosition(slowPath.node->origin);
    emitSlowPath(slowPath);
  }
  for (const SlowPathEntry& guess : wrongGuesses_) {
    notePosition(guess.node->origin);
    as_.bind(guess.entry);
    as_.mov(x86::gpq(kTopRegister), interp::templates::bufferTop());
    as_.jmp(guess.resume);
  }
  if (newPeak_.entry.isValid()) {
    as_.bind(newPeak_.entry);
    interp::callPeakRecorder(as_, Imm(lowAddress(compilation_.method())));
    as_.jmp(newPeak_.resume);
  }
  for (const Exit& exit : exits_) {
    notePosition(exit.node->origin);
    as_.bind(exit.entry);
    as_.callAddress(stubs_.deoptimize);  // the return address tells the stub which exit it is
    addPoint(exit.node, exit.kind);
  }
  padForPatch();
  as_.int3();  // so that the last return address lies inside the code
}

void CodeGenerator::checkForNewPeak() {
  newPeak_ = {nullptr, as_.newLabel(), as_.newLabel()};
  interp::compareWithPeak(as_);
  as_.jb(newPeak_.entry);
  as_.bind(newPeak_.resume);
}

// Deoptimisation may write a call at any return address.
void CodeGenerator::padForPatch() {
  while (as_.offset() < lastReturnAddress_ + kCallBytes) as_.int3();
}

Label CodeGenerator::addExit(const Node* node, PointKind kind) {
  exits_.add({node, as_.newLabel(), kind});
  return exits_.back().entry;
}

CodeGenerator::SlowPathEntry CodeGenerator::addSlowPath(const Node* node) {
  slowPaths_.add({node, as_.newLabel(), as_.newLabel()});
  return slowPaths_.back();
}

Operand CodeGenerator::guessBufferTop(const Node* allocation) {
  if (!topGuesses_.areMadeIn(allocation->block)) return interp::templates::bufferTop();
  const SlowPathEntry guess = {allocation, as_.newLabel(), as_.newLabel()};
  wrongGuesses_.add(guess);
  as_.cmp(x86::gpq(kTopRegister), interp::templates::bufferTop());
  as_.jne(guess.entry);
  as_.bind(guess.resume);
  return x86::gpq(kTopRegister);
}

void CodeGenerator::callSlowPath(const Node* node, SlowPath path, const Operand& first, const Operand& second) {
  size_t index = 0;
  for (const Operand& argument : {first, second}) {
    if (!argument.isNone()) {
      as_.emit(x86::Inst::kIdMov, slowPathValue(index++), argument.isReg() ? argument.as<Gp>().r64() : argument);
    }
  }
  as_.callAddress(stubs_.slowPaths[static_cast<int>(path)]);
  if (node->state != nullptr) addPoint(node, PointKind::kRepeats);
  if (node->type != Type::kVoid) as_.mov(result(node).as<Gp>(), slowPathValue(0));
}

void CodeGenerator::emitSlowPath(const SlowPathEntry& slowPath) {
  const Node* node = slowPath.node;
  const bool isLate = node->is(Node::kPostponed);
  as_.bind(slowPath.entry);
  switch (node->op) {
    case Op::kNew:
    case Op::kBox: callSlowPath(node, isLate ? SlowPath::kLateNew : SlowPath::kNew, classOperand(node)); break;
    case Op::kNewArray:
      callSlowPath(node, isLate ? SlowPath::kLateNewArray : SlowPath::kNewArray, classOperand(node), input(node, 0));
      break;
    case Op::kLock: callSlowPath(node, SlowPath::kLock, input(node, 0), kFrame); break;
    case Op::kUnlock: callSlowPath(node, SlowPath::kUnlock, input(node, 0)); break;
    case Op::kPoll: callSlowPath(node, compilation_.countsDown ? SlowPath::kCountedPoll : SlowPath::kPoll); break;
    case Op::kCheckReservedZone: callSlowPath(node, SlowPath::kReservedZone); break;
    default:  // a call whose target is not at the itable's first probe
      if (node->callKind == CallKind::kInterface) as_.mov(kTarget.r32(), lowAddress(node->method));
      as_.callAddress(stubs_.searchItable);
  }
  as_.jmp(slowPath.resume);
}

void CodeGenerator::addPoint(const Node* node, PointKind kind) {
  if (kind == PointKind::kFault && node->faultGuard == nullptr) return;
  points_.add({static_cast<uint32_t>(as_.offset()), node, kind});
  if (kind <= PointKind::kContinues) lastReturnAddress_ = as_.offset();
}

// Only now is it known where the landing pads are.
void CodeGenerator::writePoints() {
  MetadataWriter writer(plan_, usedObjects_);
  for (const auto& [pcOffset, node, kind] : points_) {
    if (kind > PointKind::kContinues) {
      writer.addTrap(pcOffset, kind, kind == PointKind::kFault ? node->faultGuard : node, node);
      continue;
    }
    const Block* catcher = catcherOf(node);
    writer.addSafepoint(pcOffset, node, catcher != nullptr ? as_.code()->labelOffset(labelOf(catcher)) : 0);
  }
  code_.metadata = writer.finish();
}

}  // namespace tosca::jit
