// Which function parses each instruction, and those for the instructions that touch no object.
#include "interp/shared/templates/arithmetic.h"
#include "jit/frontend/parser.h"
#include "runtime/calls/calls.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/interfaces/debugger.h"
#include "runtime/operations/operations.h"

namespace tosca::jit {

namespace templates = interp::templates;

namespace {

Condition conditionOf(Opcode opcode) { return static_cast<Condition>(templates::conditionOf(opcode)); }

}  // namespace

void Parser::push(Node* value) {
  AbstractFrame& frame = scope_->frame;
  frame.stack.set(frame.depth++, value);
  if (isWide(value->type)) frame.stack.set(frame.depth++, nullptr);
}

Node* Parser::pop() {
  AbstractFrame& frame = scope_->frame;
  Node* top = frame.stack[--frame.depth];
  if (top != nullptr) return top;
  return frame.stack[--frame.depth];  // that was the second place of a long or double
}

void Parser::beginInstruction(uint32_t bci) {
  Scope& scope = *scope_;
  scope.bci = bci;
  build_.origin.method = scope.method;
  build_.origin.bci = bci;
  if (!scope.isInlined()) build_.origin.outermostBci = bci;
  scope.depthBefore = scope.frame.depth;
  scope.stateBefore = scope.stateDuring = nullptr;
  build_.allowRepeating();
}

void Parser::parseInstruction(const Instruction& instruction) {
  Scope& scope = *scope_;
  beginInstruction(instruction.bci());
  const classfile::OpcodeInfo& info = instruction.info();
  const Opcode opcode = info.normalForm;
  if (info.loadsLocal() || info.storesLocal()) return accessLocal(instruction);
  if (classfile::isInvoke(opcode)) return parseInvoke(instruction);
  if (classfile::isFieldAccess(opcode)) return accessField(instruction);
  if (classfile::isReturn(opcode)) return returnValue(opcode != Opcode::kReturn ? pop() : nullptr);
  if (classfile::isStackShuffle(opcode)) return shuffleStack(opcode);
  if (classfile::isArrayLoad(opcode)) return loadElement(info.type);
  if (classfile::isArrayStore(opcode)) return storeElement(info.type);
  if (opcode >= Opcode::kIadd && opcode <= Opcode::kLxor) return parseArithmetic(instruction);
  if (opcode >= Opcode::kI2l && opcode <= Opcode::kI2s) return push(build_.convert(opcode, pop()));
  if (opcode >= Opcode::kLcmp && opcode <= Opcode::kDcmpg) return parseComparison(instruction);
  if (info.isSwitch()) return parseSwitch(instruction);
  if (info.isBranch() && opcode != Opcode::kGoto) return parseCondition(instruction);

  switch (opcode) {
    case Opcode::kNop: return;
    case Opcode::kAconstNull: return push(graph_.null());
    case Opcode::kSipush: return push(build_.intConstant(instruction.constant()));
    case Opcode::kLconst0:
    case Opcode::kLconst1: return push(graph_.constant(Type::kLong, instruction.constant()));
    case Opcode::kFconst0:
    case Opcode::kFconst1:
    case Opcode::kFconst2: return push(build_.convert(Opcode::kI2f, build_.intConstant(instruction.constant())));
    case Opcode::kDconst0:
    case Opcode::kDconst1: return push(build_.convert(Opcode::kI2d, build_.intConstant(instruction.constant())));
    case Opcode::kLdc:
    case Opcode::kLdc2W: return loadConstant(instruction);
    case Opcode::kGoto: return jumpTo(instruction.target());
    case Opcode::kNew:
    case Opcode::kNewarray:
    case Opcode::kAnewarray:
    case Opcode::kMultianewarray: return parseAllocation(instruction);
    case Opcode::kCheckcast:
    case Opcode::kInstanceof: return parseTypeTest(instruction);
    case Opcode::kArraylength:
    case Opcode::kAthrow:
    case Opcode::kMonitorenter: {
      if (opcode == Opcode::kAthrow && debugger != nullptr) exitIfExceptionsAreWanted();
      Node* object = pop();
      checkNotNull(object);
      if (opcode == Opcode::kArraylength) return push(build_.lengthOf(object));
      return opcode == Opcode::kAthrow ? throwException(object) : lock(object, true);
    }
    case Opcode::kMonitorexit: {
      if (scope.frame.lockCount <= (scope.method->isSynchronized() ? 1 : 0) ||
          scope.record.hasTrapped(scope.bci, Reason::kCheck)) {
        bailOut("unbalanced monitors");
      }
      // Locks are nearly always released in reverse order. Where the guard has shown otherwise, the method bails out.
      Node* newest = scope.frame.locks[scope.frame.lockCount - 1];
      Node* object = pop();
      speculate({object, Condition::kEqual, newest}, Reason::kCheck);
      return unlock(newest);
    }
    default: bailOut("unexpected bytecode");
  }
}

void Parser::accessLocal(const Instruction& instruction) {
  Scope& scope = *scope_;
  Node* value = scope.frame.locals[instruction.local()];
  if (instruction.info().storesLocal()) {
    bool increments = instruction.info().normalForm == Opcode::kIinc;
    value = increments ? build_.arithmetic(Op::kAdd, value, instruction.increment()) : pop();
    // Going back to an older state would keep the old value in a register beside the new one.
    const Node* resumePoint = build_.here().resumePoint;
    if (resumePoint != nullptr && resumePoint->state->method == scope.method) build_.forgetResumePoint();
  } else {
    offerResumePoint(value);
    push(value);
  }
  // A dead local is cleared, so that no later state keeps its value alive.
  scope.frame.locals.set(instruction.local(), scope.flow.isLastUse(instruction.bci()) ? nullptr : value);
}

void Parser::parseArithmetic(const Instruction& instruction) {
  auto op =
      static_cast<Op>(static_cast<int>(Op::kAdd) + static_cast<int>(templates::operationOf(instruction.opcode())));
  Node* right = pop();
  if (op == Op::kNeg) return push(build_.negate(right));
  Node* left = pop();
  if (!isFloating(left->type) && isDivision(op)) {
    check({right, Condition::kNotEqual, graph_.constant(right->type, 0)}, Reason::kCheck,
          addressOf(operations::throwDivisionByZero), {});
  }
  push(build_.arithmetic(op, left, right));
}

// With the branch that nearly always follows, it is one instruction, so that no state needs the -1, 0 or 1.
void Parser::parseComparison(const Instruction& instruction) {
  Opcode opcode = instruction.opcode();
  Node* right = pop();
  Node* left = pop();
  Instruction next = instruction.next();
  if (next.bci() <= scope_->block().lastBci && next.opcode() >= Opcode::kIfeq && next.opcode() <= Opcode::kIfle) {
    Test test = opcode == Opcode::kFcmpl || opcode == Opcode::kDcmpl ? Test::kFloatNanLess : Test::kFloatNanGreater;
    return branch(next, {left, conditionOf(next.opcode()), right, opcode == Opcode::kLcmp ? Test::kInteger : test});
  }
  push(build_.compare(opcode, left, right));
}

void Parser::parseCondition(const Instruction& instruction) {
  Node* top = pop();
  Condition condition = conditionOf(instruction.opcode());
  if (instruction.info().operandCount == 2) {
    Node* below = pop();
    return branch(instruction, {below, condition, top});
  }
  branch(instruction, {top, condition, graph_.constant(top->type, 0)});
}

void Parser::shuffleStack(Opcode opcode) {
  auto [moved, skipped] = classfile::shuffleOf(opcode);
  AbstractFrame& frame = scope_->frame;
  if (opcode == Opcode::kPop || opcode == Opcode::kPop2) {
    frame.depth -= moved;
    return;
  }
  // The places that take part, bottom first.
  const uint32_t count = moved + skipped;
  Node* old[4];
  frame.depth -= count;
  for (uint32_t i = 0; i < count; i++) old[i] = frame.stack[frame.depth + i];
  auto pushPlaces = [&](uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) frame.stack.set(frame.depth++, old[i]);
  };
  // A dup puts a copy of the top under what it skips, and a swap leaves out the original.
  pushPlaces(skipped, count);
  pushPlaces(0, opcode == Opcode::kSwap ? skipped : count);
}

void Parser::loadConstant(const Instruction& instruction) {
  ClassVersion* version = scope_->method->version;
  const classfile::ConstantPool& pool = version->file->pool;
  uint16_t index = instruction.poolIndex();
  Type type = computationalType(classfile::typeOfConstant(pool, index));
  if (type != Type::kReference && pool.tag(index) != classfile::Tag::kDynamic) {
    return push(graph_.constant(type, isWide(type) ? pool.longAt(index) : pool.intAt(index)));
  }
  Object** slot = peekConstant(version, index);
  if (slot == nullptr) return parseUnlinked(type, 0);
  if (type == Type::kReference) return push(compilation_.objectConstant(*slot));
  // A dynamic constant of a primitive type is kept in a box.
  Value value;
  unbox(*slot, value);
  push(graph_.constant(type, value.asLong()));
}

}  // namespace tosca::jit
