// The dispatch on each instruction, and those that touch no object.
#include "interp/templates/arithmetic.h"
#include "jit/frontend/parser.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/linking/calls.h"
#include "runtime/linking/operations.h"

namespace tosca::jit {

namespace templates = interp::templates;

namespace {

Condition conditionOf(Opcode opcode) { return static_cast<Condition>(templates::conditionOf(opcode)); }

}  // namespace

void Parser::push(Node* value) {
  scope_->stack(scope_->frame.depth++) = value;
  if (isWide(value->type)) scope_->stack(scope_->frame.depth++) = nullptr;
}

Node* Parser::pop() {
  Node* top = scope_->stack(--scope_->frame.depth);
  return top != nullptr ? top : scope_->stack(--scope_->frame.depth);
}

void Parser::beginInstruction(uint32_t bci) {
  Scope& scope = *scope_;
  scope.bci = bci;
  origin_.method = scope.method;
  origin_.bci = bci;
  if (scope.caller == nullptr) origin_.outermostBci = bci;
  scope.depthBefore = scope.frame.depth;
  scope.stateBefore = scope.stateDuring = nullptr;
}

void Parser::parseInstruction(const Instruction& instruction) {
  Scope& scope = *scope_;
  beginInstruction(instruction.bci());
  const classfile::OpcodeInfo& info = instruction.info();
  const Opcode opcode = info.normalForm;
  if (info.loadsLocal() || info.storesLocal()) {
    Node*& local = scope.local(instruction.local());
    if (info.storesLocal()) {
      local = opcode == Opcode::kIinc ? arithmetic(Op::kAdd, local, instruction.increment()) : pop();
      // Going back to an older state would keep the old value in a register beside the new one.
      if (path_.checkpoint != nullptr && path_.checkpoint->method == scope.method) path_.checkpoint = nullptr;
    } else {
      push(local);
    }
    if (scope.flow.isLastUse(instruction.bci())) local = nullptr;
    return;
  }
  if (classfile::isInvoke(opcode)) return parseInvoke(instruction);
  if (classfile::isFieldAccess(opcode)) return accessField(instruction);
  if (classfile::isReturn(opcode)) return returnValue(opcode != Opcode::kReturn ? pop() : nullptr);
  if (classfile::isStackShuffle(opcode)) return shuffleStack(opcode);
  if (classfile::isArrayLoad(opcode)) return loadElement(info.type);
  if (classfile::isArrayStore(opcode)) return storeElement(info.type);
  if (opcode >= Opcode::kIadd && opcode <= Opcode::kLxor) return parseArithmetic(instruction);
  if (opcode >= Opcode::kI2l && opcode <= Opcode::kI2s) return push(convert(opcode, pop()));
  if (opcode >= Opcode::kLcmp && opcode <= Opcode::kDcmpg) return parseComparison(instruction);
  if (info.isSwitch()) return parseSwitch(instruction);
  if (info.isBranch() && opcode != Opcode::kGoto) return parseCondition(instruction);

  switch (opcode) {
    case Opcode::kNop: return;
    case Opcode::kAconstNull: return push(graph_.null());
    case Opcode::kSipush: return push(intConstant(instruction.constant()));
    case Opcode::kLconst0:
    case Opcode::kLconst1: return push(graph_.constant(Type::kLong, instruction.constant()));
    case Opcode::kFconst0:
    case Opcode::kFconst1:
    case Opcode::kFconst2: return push(convert(Opcode::kI2f, intConstant(instruction.constant())));
    case Opcode::kDconst0:
    case Opcode::kDconst1: return push(convert(Opcode::kI2d, intConstant(instruction.constant())));
    case Opcode::kLdc:
    case Opcode::kLdc2W: return loadConstant(instruction);
    case Opcode::kGoto: return jumpTo(instruction.target(), scope.frame);
    case Opcode::kNew:
    case Opcode::kNewarray:
    case Opcode::kAnewarray:
    case Opcode::kMultianewarray: return parseAllocation(instruction);
    case Opcode::kCheckcast:
    case Opcode::kInstanceof: return parseTypeTest(instruction);
    case Opcode::kArraylength:
    case Opcode::kAthrow:
    case Opcode::kMonitorenter: {
      Node* object = pop();
      checkNotNull(object);
      if (opcode == Opcode::kArraylength) return push(lengthOf(object));
      return opcode == Opcode::kAthrow ? throwException(object) : lock(object, true);
    }
    case Opcode::kMonitorexit: {
      if (scope.frame.locks <= (scope.method->isSynchronized() ? 1 : 0) || !mayGuess(Reason::kCheck)) {
        bailOut("unbalanced monitors");
      }
      Node* newest = scope.lockedObject(scope.frame.locks - 1);
      guess({pop(), Condition::kEqual, newest}, Reason::kCheck);
      return unlock(newest);
    }
    default: bailOut("unexpected bytecode");
  }
}

void Parser::parseArithmetic(const Instruction& instruction) {
  auto op =
      static_cast<Op>(static_cast<int>(Op::kAdd) + static_cast<int>(templates::operationOf(instruction.opcode())));
  Node* right = pop();
  if (op == Op::kNeg) return push(negate(right));
  Node* left = pop();
  if (isFloating(left->type) && op == Op::kRem) {
    Node* operands[] = {left, right};
    auto* function = left->type == Type::kFloat ? templates::floatRemainder : templates::doubleRemainder;
    return push(appendLeafCall(addressOf(function), left->type, operands));
  }
  if (!isFloating(left->type) && isDivision(op)) {
    check({right, Condition::kNotEqual, graph_.constant(right->type, 0)}, Reason::kCheck,
          addressOf(operations::throwDivisionByZero), {});
  }
  push(arithmetic(op, left, right));
}

// With the branch that nearly always follows, it is one instruction, so that no state needs the -1, 0 or 1.
void Parser::parseComparison(const Instruction& instruction) {
  Opcode opcode = instruction.opcode();
  Node* right = pop();
  Node* left = pop();
  Instruction next = instruction.next();
  if (next.bci() <= scope_->flow.blocks()[scope_->position].lastBci && next.opcode() >= Opcode::kIfeq &&
      next.opcode() <= Opcode::kIfle) {
    Test test = opcode == Opcode::kFcmpl || opcode == Opcode::kDcmpl ? Test::kFloatNanLess : Test::kFloatNanGreater;
    return branch(next, {left, conditionOf(next.opcode()), right, opcode == Opcode::kLcmp ? Test::kInteger : test});
  }
  Node* node = graph_.newNode(Op::kCompare, Type::kInt, {left, right});
  node->opcode = opcode;
  node->range = {-1, 1};
  push(number(node));
}

void Parser::parseCondition(const Instruction& instruction) {
  Node* top = pop();
  Condition condition = conditionOf(instruction.opcode());
  if (instruction.info().operandCount == 2) return branch(instruction, {pop(), condition, top});
  branch(instruction, {top, condition, graph_.constant(top->type, 0)});
}

void Parser::shuffleStack(Opcode opcode) {
  auto [moved, skipped] = classfile::shuffleOf(opcode);
  uint32_t& depth = scope_->frame.depth;
  Node** top = &scope_->stack(depth);
  if (opcode == Opcode::kPop || opcode == Opcode::kPop2) {
    depth -= moved;
  } else if (opcode == Opcode::kSwap) {
    std::swap(top[-1], top[-2]);
  } else {
    std::copy_backward(top - moved - skipped, top, top + moved);
    std::copy_n(top, moved, top - moved - skipped);
    depth += moved;
  }
}

void Parser::loadConstant(const Instruction& instruction) {
  Class* holder = scope_->method->holder;
  const classfile::ConstantPool& pool = holder->file->pool;
  uint16_t index = instruction.poolIndex();
  Type type = computationalType(classfile::typeOfConstant(pool, index));
  if (type != Type::kReference && pool.tag(index) != classfile::Tag::kDynamic) {
    return push(graph_.constant(type, isWide(type) ? pool.longAt(index) : pool.intAt(index)));
  }
  Object** slot = peekConstant(holder, index);
  if (slot == nullptr) return parseUnlinked(type, 0);
  if (type == Type::kReference) return push(compilation_.objectConstant(*slot));
  Value value;
  unbox(*slot, value);
  push(graph_.constant(type, value.asLong()));
}

}  // namespace tosca::jit
