// The nodes that stand for each builtin.
#include "jit/compilation/builtins.h"

#include "interp/shared/intrinsics/leaves.h"
#include "jit/builder/final_fields.h"
#include "jit/frontend/parser.h"
#include "runtime/interfaces/agents.h"
#include "runtime/library/boxes.h"
#include "runtime/library/loading.h"
#include "runtime/library/references.h"
#include "runtime/objects/known.h"
#include "runtime/objects/loader.h"
#include "runtime/operations/operations.h"
#include "runtime/reflection/callers.h"

#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace tosca::jit {

namespace {

constexpr Access kCharInBytes{aliasClassOf(Type::kByte), gc::kElementsOffset, Type::kChar, 1};

// A clone is copied field by field, so beyond this size its code would outweigh the call that it saves.
constexpr uint32_t kLargestClonedBytes = 128;

// The probabilities of a builtin's branches, which have no profile. They decide which way falls through, and which is
// cold.
constexpr float kNullOperand = 0.01F;    // of isInstance() and cast()
constexpr float kIsAnInstance = 0.7F;    // a program mostly asks for the class that it expects
constexpr float kUnusualArray = 0.005F;  // the first of its class, or one of primitives
constexpr float kClonesInLeaf = 0.95F;
constexpr float kHasNoFinalizer = 0.9F;  // where some object has had one

// A loader's copy must not share the VM's half of it, which only the runtime sees to.
bool isClassLoader(const Class* type) { return extendsBootClass(type, library::kClassLoader); }

}  // namespace

bool Parser::callBuiltin(Builtin builtin, Method* method, Arguments arguments, Path*& outcomes) {
  Node* first = arguments.empty() ? nullptr : arguments[0];
  Node* result = nullptr;
  switch (builtin) {
    case Builtin::kObjectInit: registerIfFinalizable(first, outcomes); break;
    case Builtin::kGetClass: result = build_.mirrorOf(build_.classOf(first)); break;
    case Builtin::kClone: result = cloneObject(first); break;
    case Builtin::kMinimum:
    case Builtin::kMaximum:
      result =
          build_.select({first, builtin == Builtin::kMinimum ? Condition::kLess : Condition::kGreater, arguments[1]},
                        first, arguments[1]);
      break;
    case Builtin::kAbsolute:
      result = build_.select({first, Condition::kLess, graph_.constant(first->type, 0)}, build_.negate(first), first);
      break;
    case Builtin::kAddExact:
    case Builtin::kSubtractExact:
    case Builtin::kMultiplyExact: {
      if (!maySpeculate(Reason::kIntrinsic)) return false;
      const int which = static_cast<int>(builtin) - static_cast<int>(Builtin::kAddExact);
      const auto fits = static_cast<Test>(static_cast<int>(Test::kSumFits) + which);
      speculate({first, Condition::kEqual, arguments[1], fits}, Reason::kIntrinsic);
      result = build_.arithmetic(static_cast<Op>(static_cast<int>(Op::kAdd) + which), first, arguments[1]);
      break;
    }
    case Builtin::kPower:  // as power() does for these exponents
      if (arguments[1]->isConstant(Value(2.0).asLong())) {
        result = build_.arithmetic(Op::kMul, first, first);
        break;
      }
      if (!arguments[1]->isConstant(Value(0.5).asLong()) || !maySpeculate(Reason::kIntrinsic)) return false;
      speculate({first, Condition::kGreaterOrEqual, graph_.constant(Type::kDouble, 0), Test::kFloatNanLess},
                Reason::kIntrinsic);
      // Adding zero turns -0.0 into 0.0.
      result = graph_.newNode(Op::kIntrinsic, Type::kDouble,
                              {build_.arithmetic(Op::kAdd, first, graph_.constant(Type::kDouble, 0))});
      result->intrinsic = &interp::firstIntrinsicOf(interp::IntrinsicKind::kSquareRoot);
      result = build_.reuseOrAppend(result);
      break;
    case Builtin::kCheckIndex:
      if (!maySpeculate(Reason::kIntrinsic)) return false;
      speculate({arguments[1], Condition::kGreaterOrEqual, graph_.constant(first->type, 0)}, Reason::kIntrinsic);
      speculate({first, Condition::kBelow, arguments[1]}, Reason::kIntrinsic);
      result = first;
      break;
    case Builtin::kBox:
      result = box(method->holder, first);
      if (result == nullptr) return false;
      break;
    case Builtin::kReachabilityFence: build_.append(Op::kKeepAlive, Type::kVoid, {first}); break;
    case Builtin::kRefersTo: {
      // It is read each time and tested at once, by a branch. A select could keep it alive until its own use.
      Node* referent = build_.load(first, nullptr, accessOf(knownField(library::Reference::referent)), Node::kUnique);
      addPath(outcomes, build_.forceBranch({referent, Condition::kEqual, arguments[1]}, kEitherWay),
              build_.intConstant(1));
      result = build_.intConstant(0);
      break;
    }
    case Builtin::kIsCompileConstant: result = build_.intConstant(first->isConstant() ? 1 : 0); break;
    case Builtin::kFillInStackTrace:
      if (!fillInStackTrace(first)) return false;
      result = first;
      break;
    case Builtin::kOnlyForAgents:
      if (agentEvents != nullptr) return false;
      break;
    case Builtin::kProfileBoolean: result = first; break;
    // StringUTF16's callers check the index; its own assertion says so. Their checks are not ours, so these stay put.
    case Builtin::kGetChar:
      checkNotNull(first);
      result = build_.load(first, arguments[1], kCharInBytes, Node::kUnique);
      break;
    case Builtin::kPutChar:
      checkNotNull(first);
      build_.store(first, arguments[1], kCharInBytes, arguments[2], Node::kUnique);
      break;
    case Builtin::kGetCallerClass:
      if (!scope_->isInlined() || !scope_->method->has(classfile::VmAnnotation::kCallerSensitive) ||
          isSkippedAsCaller(scope_->caller->method)) {
        return false;
      }
      result = build_.mirrorOf(scope_->caller->method->holder);
      break;
    default: return callClassBuiltin(builtin, arguments, outcomes);
  }
  build_.suspend(outcomes, result);
  return true;
}

// Null unless it is a constant.
Class* Parser::classOfMirror(const Node* mirror) const {
  Object* constant = compilation_.objectOf(mirror, core.mirror);
  if (constant == nullptr) return nullptr;
  Class* type = classFromMirror(constant);
  compilation_.dependOn(type);
  return type;
}

Node* Parser::classNamedBy(Node* mirror) {
  if (Class* constant = classOfMirror(mirror)) return build_.classConstant(constant);
  return mirror->op == Op::kMirror ? mirror->inputs[0] : build_.loadMetadata(mirror, mirrorClassOffset, Type::kInt);
}

bool Parser::callClassBuiltin(Builtin builtin, Arguments arguments, Path*& outcomes) {
  Node* mirror = arguments[builtin == Builtin::kAllocateInstance ? 1 : 0];
  Class* type = classOfMirror(mirror);
  auto answer = [&](const Comparison& comparison) {
    return build_.select(comparison, build_.intConstant(1), build_.intConstant(0));
  };
  auto answerByBranch = [&](Path* path, int value) { addPath(outcomes, path, build_.intConstant(value)); };
  auto isInstanceOfMirror = [&](Node* object) {
    return type != nullptr
               ? build_.isInstance(object, type)
               : Comparison{build_.classOf(object), Condition::kEqual, classNamedBy(mirror), Test::kSubtype};
  };
  Node* result = nullptr;
  switch (builtin) {
    case Builtin::kIsInstance:
      answerByBranch(branchOff(build_.isNull(arguments[1]), kNullOperand), 0);
      if (build_.isAlive()) answerByBranch(branchOff(isInstanceOfMirror(arguments[1]), kIsAnInstance), 1);
      result = build_.intConstant(0);
      break;
    case Builtin::kCast: {
      result = arguments[1];
      if (type != nullptr && build_.isKnownInstance(result, type)) break;
      if (!maySpeculate(Reason::kIntrinsic)) return false;
      Path* passed = branchOff(build_.isNull(result), kNullOperand);
      if (build_.isAlive()) speculate(isInstanceOfMirror(result), Reason::kIntrinsic);
      build_.suspend(passed);
      build_.merge(passed);
      build_.pinType(result, type);
      break;
    }
    case Builtin::kIsAssignableFrom:
      if (!maySpeculate(Reason::kIntrinsic)) return false;
      speculate(!build_.isNull(arguments[1]), Reason::kIntrinsic);
      answerByBranch(
          branchOff({classNamedBy(arguments[1]), Condition::kEqual, classNamedBy(mirror), Test::kSubtype}, kEitherWay),
          1);
      result = build_.intConstant(0);
      break;
    case Builtin::kIsArray:
      result = type != nullptr
                   ? build_.intConstant(type->isArray() ? 1 : 0)
                   : answer({build_.loadMetadata(classNamedBy(mirror), offsetof(Class, component), Type::kInt),
                             Condition::kNotEqual, build_.intConstant(0)});
      break;
    case Builtin::kIsPrimitive:
      result = type != nullptr
                   ? build_.intConstant(type->isPrimitive() ? 1 : 0)
                   : answer({build_.loadMetadata(classNamedBy(mirror), offsetof(Class, primitiveType), Type::kByte),
                             Condition::kNotEqual, build_.intConstant(static_cast<int>(Type::kReference))});
      break;
    case Builtin::kIsInterface: {
      Node* modifiers = type != nullptr
                            ? build_.intConstant(type->flags)
                            : build_.loadMetadata(classNamedBy(mirror), offsetof(Class, flags), Type::kChar);
      result = answer({build_.arithmetic(Op::kAnd, modifiers, classfile::kAccInterface), Condition::kNotEqual,
                       build_.intConstant(0)});
      break;
    }
    case Builtin::kNewArray: return newArrayOf(mirror, arguments[1], outcomes);
    case Builtin::kAllocateInstance:
      if (type == nullptr || !type->isInitialized() || type->isAbstract() || type->file == nullptr ||
          type == core.mirror) {
        return false;
      }
      result = allocate(Op::kNew, type);
      break;
    default: return false;
  }
  build_.suspend(outcomes, result);
  return true;
}

bool Parser::newArrayOf(Node* mirror, Node* length, Path*& outcomes) {
  if (!maySpeculate(Reason::kIntrinsic)) return false;
  speculate({length, Condition::kGreaterOrEqual, build_.intConstant(0)}, Reason::kIntrinsic);
  Class* type = classOfMirror(mirror);
  if (Class* arrayClass = type != nullptr ? type->arrayClass.load(std::memory_order_acquire) : nullptr) {
    build_.suspend(outcomes, allocate(Op::kNewArray, arrayClass, {length}));
    return true;
  }
  // The first array of a class, and arrays of primitives, are left to the real method.
  speculate(!build_.isNull(mirror), Reason::kIntrinsic);
  Node* component = classNamedBy(mirror);
  Node* known = build_.load(component, nullptr, {kAnywhere, offsetof(Class, arrayClass), Type::kInt}, Node::kUnique);
  Node* primitive = build_.loadMetadata(component, offsetof(Class, primitiveType), Type::kByte);
  Node* usable = build_.select({primitive, Condition::kEqual, build_.intConstant(static_cast<int>(Type::kReference))},
                               known, build_.intConstant(0));
  Path* isUnusual = build_.forceBranch({usable, Condition::kEqual, build_.intConstant(0)}, kUnusualArray);
  build_.suspend(outcomes, allocateLike(core.objectArray, usable, length));
  build_.resume(*isUnusual);
  return false;
}

// As one node, a box that is only unboxed again disappears, which the two branches of valueOf() would prevent.
Node* Parser::box(Class* type, Node* value) {
  const bool isInt = value->type == Type::kInt;
  const library::FieldRow& cacheRow = isInt ? library::IntegerCache::cache : library::LongCache::cache;
  Class* holder = loadedClass(cacheRow.holder);
  if (holder == nullptr || !holder->isInitialized()) return nullptr;
  Node* cache = build_.load(build_.mirrorOf(holder), nullptr, accessOf(knownField(cacheRow)));
  const Field* field = isInt ? knownField(library::Integer::value) : knownField(library::Long::value);
  Node* node = allocate(Op::kBox, type, {value, cache, build_.lengthOf(cache)});
  node->access = accessOf(field);
  return node;
}

Node* Parser::allocateLike(Class* supertype, Node* arrayClass, Node* length) {
  if (arrayClass->op == Op::kConstant && arrayClass->bits != 0) {
    return allocate(Op::kNewArray, fromLowAddress<Class>(arrayClass->bits), {length});
  }
  Node* array = allocate(Op::kNewArray, supertype, {length, arrayClass});
  array->flags &= ~Node::kExact;
  return array;
}

Node* Parser::cloneObject(Node* original) {
  KnownType known = build_.typeOf(original);
  Class* type = known.type;
  if (type != nullptr && type->kind == gc::Shape::Kind::kInstance && type->isSubtypeOf(core.cloneable) &&
      !type->hasFinalizer && !isClassLoader(type) && type->instanceBytes <= kLargestClonedBytes &&
      (known.isExact || build_.isLeaf(type))) {
    Node* copy = allocate(Op::kNew, type);
    for (; type != nullptr; type = type->super) {
      for (const Field& field : type->fields) {
        if (field.isStatic()) continue;
        Node* value = build_.load(original, nullptr, accessOf(&field));
        build_.store(copy, nullptr, accessOf(&field), value);
      }
    }
    return copy;
  }
  if (known.type == nullptr || !known.type->isArray() || !maySpeculate(Reason::kIntrinsic)) {
    Node* arguments[] = {original};
    auto [copy, hasAnswered] = appendLeafCall(addressOf(interp::leaves::clone), Type::kReference, arguments);
    Path* copied = nullptr;
    addPath(copied, build_.forceBranch(hasAnswered, kClonesInLeaf), copy);
    build_.suspend(copied, callRuntime(addressOf(operations::clone), Type::kReference, {original}));
    copy = build_.merge(copied);
    build_.pin(copy, known.type, Node::kNonNull | (known.isExact ? Node::kExact : 0));
    return copy;
  }
  Node* length = build_.lengthOf(original);
  Node* copy = allocateLike(known.type, build_.classOf(original), length);
  Node* arguments[] = {original, build_.intConstant(0), copy, build_.intConstant(0), length};
  // It writes only to the new array, so it has no effect that anything could see twice.
  speculate(appendLeafCall(addressOf(interp::leaves::arrayCopy), Type::kVoid, arguments).hasAnswered,
            Reason::kIntrinsic);
  return copy;
}

void Parser::registerIfFinalizable(Node* object, Path*& outcomes) {
  auto [type, isExact] = build_.typeOf(object);
  if (type != nullptr && !type->hasFinalizer && (isExact || build_.isLeaf(type))) return;
  Node* hasFinalizer = build_.loadMetadata(build_.classOf(object), offsetof(Class, hasFinalizer), Type::kBoolean);
  Comparison isPlain{hasFinalizer, Condition::kEqual, build_.intConstant(0)};
  if ((type == nullptr || !type->hasFinalizer) && maySpeculate(Reason::kIntrinsic)) {
    return speculate(isPlain, Reason::kIntrinsic);
  }
  addPath(outcomes, build_.forceBranch(isPlain, kHasNoFinalizer));
  callRuntime(addressOf(operations::registerFinalizer), Type::kVoid, {object});
}

}  // namespace tosca::jit
