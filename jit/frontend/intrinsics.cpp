// The intrinsics that all tiers share (interp/shared/intrinsics/intrinsics.h), as nodes.
#include "interp/shared/intrinsics/leaves.h"
#include "jit/code/runtime_calls.h"
#include "jit/frontend/parser.h"

namespace tosca::jit {

using interp::Effect;
using interp::Intrinsic;
using interp::IntrinsicKind;

namespace {

// The probabilities of two branches that have no profile.
constexpr float kHasHashAlready = 0.995F;  // each object is given its identity hash only once
constexpr float kAnswersAgain = 0.95F;     // a leaf that has declined here before, so the real method is not cold

Traits traitsOf(Effect effect) {
  switch (effect) {
    case Effect::kPure:
    case Effect::kReads: break;
    case Effect::kWritesArrays: return Traits::kEffect | Traits::kWritesElements;
    case Effect::kWrites: return Traits::kEffect | Traits::kOrders;
  }
  return Traits::kNoTraits;
}

// A virtual thread may come back from any call on another carrier, but as the same Thread.currentThread(). Only methods
// that say so change that, and the policy inlines them only into their like.
bool staysTheSame(const Intrinsic& intrinsic, const Method* compiled) {
  return intrinsic.kind == IntrinsicKind::kCurrentThread &&
         !compiled->has(classfile::VmAnnotation::kChangesCurrentThread);
}

constexpr int64_t kLongestInlineCopy = 2 * sizeof(int64_t);  // in bytes

// For System.arraycopy of a few primitives. The pieces may overlap, and both are read before either is written.
void copyInTwoPieces(Builder& build, const Class* type, Arguments arguments) {
  constexpr Type kPieces[] = {Type::kByte, Type::kChar, Type::kInt, Type::kLong};
  const auto bytes = static_cast<uint32_t>(arguments[4]->bits << type->elementShift);
  const int shift = std::min<int>(std::bit_width(bytes) - 1, std::size(kPieces) - 1);
  const Access first{aliasClassOf(type->elementType()), gc::kElementsOffset, kPieces[shift],
                     static_cast<uint8_t>(type->elementShift)};
  Access last = first;
  last.offset += static_cast<int32_t>(bytes) - (1 << shift);
  Node* head = build.load(arguments[0], arguments[1], first, Node::kUnique);
  if (last != first) {
    build.store(arguments[2], arguments[3], last, build.load(arguments[0], arguments[1], last, Node::kUnique),
                Node::kUnique);
  }
  build.store(arguments[2], arguments[3], first, head, Node::kUnique);
}

}  // namespace

bool Parser::callIntrinsic(const Intrinsic& intrinsic, Method* method, Arguments arguments, Path*& outcomes) {
  Type type = computationalType(method->returnType);
  Node* result = nullptr;
  if (intrinsic.kind == IntrinsicKind::kLeaf) return callLeaf(intrinsic, method, arguments, outcomes);
  if (intrinsic.kind == IntrinsicKind::kSameBits) {
    result = build_.moveBits(type, arguments[0]);
  } else if (intrinsic.kind == IntrinsicKind::kRealFunction) {
    result = graph_.newNode(Op::kLeafCall, type, arguments);
    result->function = intrinsic.leaf;
    build_.append(result);
  } else if (intrinsic.isUnsafeAccess()) {
    const bool isPlainGet = intrinsic.kind == IntrinsicKind::kUnsafeGet && !intrinsic.isVolatile;
    if (isPlainGet) result = readFieldAt(arguments[1], arguments[2], intrinsic.type);
    if (result == nullptr) result = accessUnsafely(intrinsic, method->returnType, arguments.subspan(1));
  } else if (intrinsic.kind == IntrinsicKind::kIdentityHash) {
    Node* stored = build_.append(Op::kIdentityHash, type, {arguments[0]});
    stored->intrinsic = &intrinsic;
    addPath(outcomes, build_.forceBranch({stored, Condition::kNotEqual, build_.intConstant(0)}, kHasHashAlready),
            stored);
    result = appendLeafCall(addressOf(identityHashOf), Type::kInt, arguments).value;
  } else if (intrinsic.writesThread()) {
    build_.append(graph_.newNode(Op::kWriteThread, type, arguments))->intrinsic = &intrinsic;
  } else if (intrinsic.readsThread() && !staysTheSame(intrinsic, compilation_.method())) {
    result = build_.append(Op::kReadThread, type);
    result->intrinsic = &intrinsic;
    if (intrinsic.kind != IntrinsicKind::kScopedValueCache) result->knownClass = method->holder;
  } else if (type == Type::kVoid) {
    build_.append(Op::kFence, type)->intrinsic = &intrinsic;
  } else {
    assert(intrinsic.effect == Effect::kPure && intrinsic.kind != IntrinsicKind::kGetClass && "it cannot fault");
    Node* node = graph_.newNode(Op::kIntrinsic, type, arguments);
    node->intrinsic = &intrinsic;
    if (intrinsic.kind >= IntrinsicKind::kBitCount && intrinsic.kind <= IntrinsicKind::kTrailingZeros) {
      node->range = {0, 64};
    }
    if (intrinsic.kind == IntrinsicKind::kCurrentThread) node->knownClass = method->holder;
    result = build_.reuseOrAppend(node);
  }
  build_.suspend(outcomes, type != Type::kVoid ? result : nullptr);
  return true;
}

Parser::LeafOutcome Parser::appendLeafCall(const void* function, Type result, Arguments arguments, Traits traits) {
  Type carrier = carrierOf(result);
  Node* call = graph_.newNode(Op::kLeafCall, carrier, arguments);
  call->function = function;
  call->range = rangeOfType(isFloating(result) ? carrier : result);
  call->add(traits);
  build_.append(call);
  Node* declined = build_.append(Op::kDeclined, Type::kLong);
  return {result != Type::kVoid ? build_.moveBits(computationalType(result), call) : nullptr,
          {declined, Condition::kEqual, graph_.constant(Type::kLong, 0)}};
}

// Most of a short System.arraycopy is its checks. If the arrays' type is known, those about types fall away, and the
// rest become guards, many of which are already proven.
bool Parser::copyPrimitives(Arguments arguments, Path*& outcomes) {
  Node* length = arguments[4];
  Class* type = build_.typeOf(arguments[0]).type;
  if (type == nullptr || type->kind != gc::Shape::Kind::kPrimitiveArray || build_.typeOf(arguments[2]).type != type ||
      !maySpeculate(Reason::kIntrinsic)) {
    return false;
  }
  for (auto [array, start] : {std::pair(arguments[0], arguments[1]), std::pair(arguments[2], arguments[3])}) {
    speculate(!build_.isNull(array), Reason::kIntrinsic);
    // Taken as unsigned, a negative start or length is too large.
    speculate({start, Condition::kBelowOrEqual, build_.lengthOf(array)}, Reason::kIntrinsic);
    speculate({length, Condition::kBelowOrEqual, build_.arithmetic(Op::kSub, build_.lengthOf(array), start)},
              Reason::kIntrinsic);
  }
  if (length->op == Op::kConstant && length->range.isWithin({1, kLongestInlineCopy >> type->elementShift})) {
    copyInTwoPieces(build_, type, arguments);
  } else {
    appendLeafCall(uncheckedCopyFor(type->elementShift), Type::kVoid, arguments, traitsOf(Effect::kWritesArrays));
  }
  build_.suspend(outcomes);
  return true;
}

bool Parser::callLeaf(const Intrinsic& intrinsic, Method* method, Arguments arguments, Path*& outcomes) {
  if (intrinsic.leaf == addressOf(interp::leaves::arrayCopy) && copyPrimitives(arguments, outcomes)) return true;
  const bool writes = intrinsic.effect >= Effect::kWritesArrays;
  const bool speculates = maySpeculate(Reason::kIntrinsic);
  auto [result, hasAnswered] =
      appendLeafCall(intrinsic.leaf, method->returnType, arguments, traitsOf(intrinsic.effect));
  if (speculates && !writes) {
    speculate(hasAnswered, Reason::kIntrinsic);
    build_.suspend(outcomes, result);
    return true;
  }
  addPath(outcomes, build_.forceBranch(hasAnswered, speculates ? 1 - kRarely : kAnswersAgain), result);
  // A leaf that declines has changed only what the real method will change too. So this call may start again, on this
  // side of the branch, but nothing before it may.
  build_.allowRepeating();
  if (speculates) deoptimize(trapHere(Reason::kIntrinsic));
  return speculates;
}

// `arguments` are the base, the offset and the values.
Node* Parser::accessUnsafely(const Intrinsic& intrinsic, Type result, Arguments arguments) {
  Node* base = arguments[0];
  // A mapped file may have shrunk. Then the interpreter repeats the access, and throws.
  Node* faultGuard = nullptr;
  if (!build_.isNonNull(base) && intrinsic.type != Type::kReference) {
    ensureResumePoint();
    faultGuard = build_.newExit(Op::kGuard, scope_->record.unavoidableTrapAt(scope_->bci, Reason::kIntrinsic));
  }

  Node* node = nullptr;
  if (intrinsic.kind > IntrinsicKind::kUnsafePut) {
    node = build_.append(graph_.newNode(Op::kAtomic, computationalType(result), arguments));
    node->intrinsic = &intrinsic;
    node->range = rangeOfType(result);
  } else {
    // An offset is often (index << scale) + constant.
    Access access{kAnywhere, 0, intrinsic.type};
    Node* index = arguments[1];
    auto takeConstant = [&](Op op, Range allowed) -> int32_t {
      if (index->op != op || index->inputs[1]->op != Op::kConstant || !index->inputs[1]->range.isWithin(allowed)) {
        return 0;
      }
      auto constant = static_cast<int32_t>(index->inputs[1]->bits);
      index = index->inputs[0];
      return constant;
    };
    access.offset = takeConstant(Op::kAdd, {INT16_MIN, INT16_MAX});
    access.scale = takeConstant(Op::kShl, {1, 3});
    uint16_t ordering = intrinsic.isVolatile ? Node::kOrdered | Node::kFenced : 0;
    if (intrinsic.kind == IntrinsicKind::kUnsafeGet) {
      if (access.type == Type::kBoolean) access.type = Type::kByte;  // any byte may lie there
      node = build_.load(base, index, access, Node::kUnique | ordering);
    } else {
      // A plain store to a buffer leaves alone the fields that say where the next one goes.
      const Class* type = build_.typeOf(base).type;
      const bool isToBuffer =
          base->isConstant(0) || (type != nullptr && type->kind == gc::Shape::Kind::kPrimitiveArray);
      if (intrinsic.effect != Effect::kWritesArrays || !isToBuffer) ordering |= Node::kUnique;
      node = build_.store(base, index, access, arguments[2], ordering);
    }
  }
  node->faultGuard = faultGuard;
  if (intrinsic.kind != IntrinsicKind::kUnsafeGet || intrinsic.type != Type::kBoolean) return node;
  return build_.select({node, Condition::kNotEqual, build_.intConstant(0)}, build_.intConstant(1),
                       build_.intConstant(0));
}

}  // namespace tosca::jit
