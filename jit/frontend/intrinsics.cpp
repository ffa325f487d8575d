// The intrinsics that all tiers share (interp/intrinsics/intrinsics.h), as nodes.
#include "interp/intrinsics/leaves.h"
#include "jit/code/runtime_calls.h"
#include "jit/frontend/parser.h"

namespace tosca::jit {

using interp::Effect;
using interp::Intrinsic;
using interp::IntrinsicKind;

bool Parser::callIntrinsic(const Intrinsic& intrinsic, Method* method, Arguments arguments, Path*& outcomes) {
  Type type = computationalType(method->returnType);
  Node* result = nullptr;
  if (intrinsic.kind == IntrinsicKind::kLeaf) return callLeaf(intrinsic, method, arguments, outcomes);
  if (intrinsic.kind == IntrinsicKind::kSameBits) {
    result = moveBits(type, arguments[0]);
  } else if (intrinsic.isUnsafeAccess()) {
    result = accessUnsafely(intrinsic, method->returnType, arguments.subspan(1));
  } else {
    Node* node =
        graph_.newNode(Op::kIntrinsic, type, intrinsic.kind == IntrinsicKind::kUnsafeFence ? Arguments() : arguments);
    node->intrinsic = &intrinsic;
    if (intrinsic.kind >= IntrinsicKind::kBitCount && intrinsic.kind <= IntrinsicKind::kTrailingZeros) {
      node->range = {0, 64};
    }
    if (intrinsic.kind == IntrinsicKind::kCurrentThread) node->knownClass = method->holder;
    result = node->isPure() && !intrinsic.mayDecline() && !arguments.empty() ? number(node) : append(node);
    if (type == Type::kVoid) {
      node->flags |= Node::kOrdered;
      forgetMemory();
    }
    if (intrinsic.kind == IntrinsicKind::kIdentityHash) {
      addPath(outcomes, forceBranch({result, Condition::kNotEqual, intConstant(0)}, 0.995F), result);
      result = appendLeafCall(addressOf(identityHashOf), Type::kInt, arguments);
    }
  }
  suspend(outcomes, type != Type::kVoid ? result : nullptr);
  return true;
}

Node* Parser::appendLeafCall(const void* function, Type result, Arguments arguments) {
  Type carrier = carrierOf(result);
  Node* call = append(graph_.newNode(Op::kLeafCall, carrier, arguments));
  call->function = function;
  call->range = rangeOfType(isFloating(result) ? carrier : result);
  append(Op::kDeclined, Type::kLong);
  return moveBits(computationalType(result), call);
}

// Most of a short System.arraycopy is its checks. If the arrays' type is known, those about types fall away, and the
// rest become guards, many of which are already proven.
bool Parser::copyPrimitives(Arguments arguments, Path*& outcomes) {
  Node* length = arguments[4];
  Class* type = typeOf(arguments[0]).type;
  if (type == nullptr || type->kind != gc::Shape::Kind::kPrimitiveArray || typeOf(arguments[2]).type != type ||
      !mayGuess(Reason::kIntrinsic)) {
    return false;
  }
  for (auto [array, start] : {std::pair(arguments[0], arguments[1]), std::pair(arguments[2], arguments[3])}) {
    guess(!isNull(array), Reason::kIntrinsic);
    // Taken as unsigned, a negative start or length is too large.
    guess({start, Condition::kBelowOrEqual, lengthOf(array)}, Reason::kIntrinsic);
    guess({length, Condition::kBelowOrEqual, arithmetic(Op::kSub, lengthOf(array), start)}, Reason::kIntrinsic);
  }
  Node* call = append(graph_.newNode(Op::kLeafCall, Type::kVoid, arguments));
  call->function = uncheckedCopyFor(type->elementShift);
  call->flags = Node::kWritesElements;
  forgetElements();
  noteEffect();
  suspend(outcomes);
  return true;
}

bool Parser::callLeaf(const Intrinsic& intrinsic, Method* method, Arguments arguments, Path*& outcomes) {
  if (intrinsic.leaf == addressOf(interp::leaves::arrayCopy) && copyPrimitives(arguments, outcomes)) return true;
  uint32_t position = path_.block->nodes.size();
  Node* result = appendLeafCall(intrinsic.leaf, method->returnType, arguments);
  Node* call = path_.block->nodes[position];
  Comparison answered{path_.block->nodes[position + 1], Condition::kEqual, graph_.constant(Type::kLong, 0)};

  // It may have written before it declined, so the interpreter may repeat the call but nothing before it.
  if (intrinsic.effect >= Effect::kWritesArrays) noteEffect();
  Path declined;
  if (mayGuess(Reason::kIntrinsic)) {
    guess(answered, Reason::kIntrinsic);
  } else {
    Path* taken = forceBranch(answered, 0.95F);
    declined = path_;
    resume(*taken);
  }
  if (intrinsic.effect == Effect::kWrites) {
    call->flags |= Node::kOrdered;
    forgetMemory();
  } else if (intrinsic.effect == Effect::kWritesArrays) {
    call->flags |= Node::kWritesElements;
    forgetElements();
  }
  if (intrinsic.effect >= Effect::kWritesArrays) noteEffect();
  suspend(outcomes, method->returnType != Type::kVoid ? result : nullptr);
  resume(declined);
  return !isAlive();
}

// `arguments` are the base, the offset and the values.
Node* Parser::accessUnsafely(const Intrinsic& intrinsic, Type result, Arguments arguments) {
  Node* base = arguments[0];
  // A mapped file may have shrunk. Then the interpreter repeats the access, and throws.
  Node* faultGuard = nullptr;
  if (!isNonNull(base) && intrinsic.type != Type::kReference) {
    faultGuard = graph_.newNode(Op::kGuard, Type::kVoid);
    faultGuard->state = checkpoint();
    faultGuard->trap = trapHere(Reason::kIntrinsic);
  }

  Node* node = nullptr;
  if (intrinsic.kind > IntrinsicKind::kUnsafePut) {
    node = append(graph_.newNode(Op::kAtomic, computationalType(result), arguments));
    node->intrinsic = &intrinsic;
    node->range = rangeOfType(result);
    node->flags = Node::kOrdered;
    forgetMemory();
    noteEffect();
  } else {
    // An offset is often (index << scale) + constant.
    Access access{kAnywhere, 0, intrinsic.type};
    Node* index = arguments[1];
    auto takeConstant = [&](Op op, Range allowed) -> int32_t {
      if (index->op != op || index->inputs[1]->op != Op::kConstant || !index->inputs[1]->range.isWithin(allowed)) {
        return 0;
      }
      return static_cast<int32_t>(std::exchange(index, index->inputs[0])->inputs[1]->bits);
    };
    access.offset = takeConstant(Op::kAdd, {INT16_MIN, INT16_MAX});
    access.scale = takeConstant(Op::kShl, {1, 3});
    uint16_t ordering = intrinsic.isVolatile ? Node::kOrdered | Node::kFenced : 0;
    if (intrinsic.kind == IntrinsicKind::kUnsafeGet) {
      if (access.type == Type::kBoolean) access.type = Type::kByte;  // any byte may lie there
      node = load(base, index, access, Node::kUnique | ordering);
    } else {
      node = store(base, index, access, arguments[2], ordering);
    }
  }
  node->faultGuard = faultGuard;
  if (intrinsic.kind != IntrinsicKind::kUnsafeGet || intrinsic.type != Type::kBoolean) return node;
  return select({node, Condition::kNotEqual, intConstant(0)}, intConstant(1), intConstant(0));
}

}  // namespace tosca::jit
