#include "jit/frontend/builtins.h"

#include "interp/intrinsics/leaves.h"
#include "jit/frontend/parser.h"
#include "runtime/linking/operations.h"
#include "runtime/objects/known.h"
#include "runtime/objects/loader.h"

#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace tosca::jit {

namespace {

struct Row {
  std::string_view className;
  std::string_view name;
  std::string_view parameters;  // a prefix of the descriptor
  Builtin builtin;
};

constexpr Row kRows[] = {
    {"java/lang/Object", "<init>", "()", Builtin::kObjectInit},
    {"java/lang/Object", "getClass", "()", Builtin::kGetClass},
    {"java/lang/Object", "clone", "()", Builtin::kClone},
    {"java/lang/Math", "min", "(II)", Builtin::kMinimum},
    {"java/lang/Math", "min", "(JJ)", Builtin::kMinimum},
    {"java/lang/Math", "max", "(II)", Builtin::kMaximum},
    {"java/lang/Math", "max", "(JJ)", Builtin::kMaximum},
    {"java/lang/Math", "abs", "(I)", Builtin::kAbsolute},
    {"java/lang/Math", "abs", "(J)", Builtin::kAbsolute},
    {"jdk/internal/util/Preconditions", "checkIndex", "", Builtin::kCheckIndex},
    {"java/lang/Integer", "valueOf", "(I)", Builtin::kBox},
    {"java/lang/Long", "valueOf", "(J)", Builtin::kBox},
    {"java/lang/ref/Reference", "reachabilityFence", "", Builtin::kReachabilityFence},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "", Builtin::kIsCompileConstant},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "", Builtin::kProfileBoolean},
    {"java/lang/StringUTF16", "getChar", "([BI)", Builtin::kGetChar},
    {"java/lang/StringUTF16", "putChar", "([BII)", Builtin::kPutChar},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "()", Builtin::kGetCallerClass},
    {"java/lang/Class", "isInstance", "", Builtin::kIsInstance},
    {"java/lang/Class", "cast", "", Builtin::kCast},
    {"java/lang/Class", "isAssignableFrom", "", Builtin::kIsAssignableFrom},
    {"java/lang/Class", "isArray", "", Builtin::kIsArray},
    {"java/lang/Class", "isPrimitive", "", Builtin::kIsPrimitive},
    {"java/lang/Class", "isInterface", "", Builtin::kIsInterface},
    {"java/lang/reflect/Array", "newArray", "", Builtin::kNewArray},
    {"jdk/internal/misc/Unsafe", "allocateInstance", "", Builtin::kAllocateInstance},
};

constexpr Access kCharInBytes{locationOf(Type::kByte), gc::kElementsOffset, Type::kChar, 1};

constexpr uint32_t kLargestClonedBytes = 128;

// Reflection and method handles call on behalf of someone else.
bool mayBeSkippedAsCaller(const Method* method) {
  const Class* holder = method->holder;
  auto isReflective = [](const Class* type) {
    return type->name.starts_with("jdk/internal/reflect/") || type->name.starts_with("java/lang/reflect/");
  };
  return method->has(classfile::VmAnnotation::kCompiledLambdaForm) || isReflective(holder) ||
         (holder->super != nullptr && isReflective(holder->super));
}

}  // namespace

Builtin builtinOf(const Method* method) {
  if (method->holder->loader != Loader::boot()) return Builtin::kNone;
  for (const Row& row : kRows) {
    if (row.name == method->name() && row.className == method->holder->name &&
        method->descriptor().starts_with(row.parameters)) {
      return row.builtin;
    }
  }
  return Builtin::kNone;
}

bool Parser::callBuiltin(Builtin builtin, Method* method, Arguments arguments, Path*& outcomes) {
  Node* first = arguments.empty() ? nullptr : arguments[0];
  Node* result = nullptr;
  switch (builtin) {
    case Builtin::kObjectInit: registerIfFinalizable(first, outcomes); break;
    case Builtin::kGetClass:
      if (KnownType known = typeOf(first); known.isExact) {
        result = mirrorOf(known.type);
      } else {
        result = graph_.newNode(Op::kMirror, Type::kReference, {classOf(first)});
        result->knownClass = core.mirror;
        result->flags = Node::kNonNull;
        result = number(result);
      }
      break;
    case Builtin::kClone: result = cloneObject(first); break;
    case Builtin::kMinimum:
    case Builtin::kMaximum:
      result = select({first, builtin == Builtin::kMinimum ? Condition::kLess : Condition::kGreater, arguments[1]},
                      first, arguments[1]);
      break;
    case Builtin::kAbsolute:
      result = select({first, Condition::kLess, graph_.constant(first->type, 0)}, negate(first), first);
      break;
    case Builtin::kCheckIndex:
      if (!mayGuess(Reason::kIntrinsic)) return false;
      guess({arguments[1], Condition::kGreaterOrEqual, graph_.constant(first->type, 0)}, Reason::kIntrinsic);
      guess({first, Condition::kBelow, arguments[1]}, Reason::kIntrinsic);
      result = first;
      break;
    case Builtin::kBox:
      result = box(method->holder, first);
      if (result == nullptr) return false;
      break;
    case Builtin::kReachabilityFence: append(Op::kKeepAlive, Type::kVoid, {first}); break;
    case Builtin::kIsCompileConstant: result = intConstant(first->isConstant() ? 1 : 0); break;
    case Builtin::kProfileBoolean: result = first; break;
    // StringUTF16's callers check the index; its own assertion says so. Their checks are not ours, so these stay put.
    case Builtin::kGetChar:
      checkNotNull(first);
      result = load(first, arguments[1], kCharInBytes, Node::kUnique);
      break;
    case Builtin::kPutChar:
      checkNotNull(first);
      store(first, arguments[1], kCharInBytes, arguments[2], Node::kUnique);
      break;
    case Builtin::kGetCallerClass:
      if (scope_->caller == nullptr || !scope_->method->has(classfile::VmAnnotation::kCallerSensitive) ||
          mayBeSkippedAsCaller(scope_->caller->method)) {
        return false;
      }
      result = mirrorOf(scope_->caller->method->holder);
      break;
    default: return callClassBuiltin(builtin, arguments, outcomes);
  }
  suspend(outcomes, result);
  return true;
}

// Null unless it is a constant.
Class* Parser::classOfMirror(const Node* mirror) const {
  if (mirror->op != Op::kObject || mirror->knownClass != core.mirror) return nullptr;
  Class* type = classFromMirror(compilation_.objectOf(mirror));
  compilation_.dependOn(type);
  return type;
}

Node* Parser::classNamedBy(Node* mirror) {
  if (Class* constant = classOfMirror(mirror)) return classConstant(constant);
  return mirror->op == Op::kMirror ? mirror->inputs[0] : loadMetadata(mirror, mirrorClassOffset, Type::kInt);
}

bool Parser::callClassBuiltin(Builtin builtin, Arguments arguments, Path*& outcomes) {
  Node* mirror = arguments[builtin == Builtin::kAllocateInstance ? 1 : 0];
  Class* type = classOfMirror(mirror);
  auto answer = [&](const Comparison& comparison) { return select(comparison, intConstant(1), intConstant(0)); };
  auto answerByBranch = [&](Path* path, int value) { addPath(outcomes, path, intConstant(value)); };
  auto isInstanceOfMirror = [&](Node* object) {
    return type != nullptr ? isInstance(object, type)
                           : Comparison{classOf(object), Condition::kEqual, classNamedBy(mirror), Test::kSubtype};
  };
  Node* result = nullptr;
  switch (builtin) {
    case Builtin::kIsInstance:
      answerByBranch(branchOff(isNull(arguments[1]), 0.01F), 0);
      if (isAlive()) answerByBranch(branchOff(isInstanceOfMirror(arguments[1]), 0.7F), 1);
      result = intConstant(0);
      break;
    case Builtin::kCast: {
      result = arguments[1];
      if (type != nullptr && isKnownInstance(result, type)) break;
      if (!mayGuess(Reason::kIntrinsic)) return false;
      Path* passed = branchOff(isNull(result), 0.01F);
      if (isAlive()) guess(isInstanceOfMirror(result), Reason::kIntrinsic);
      suspend(passed);
      merge(passed);
      if (type != nullptr) learnType(result, type, false);
      break;
    }
    case Builtin::kIsAssignableFrom:
      if (!mayGuess(Reason::kIntrinsic)) return false;
      guess(!isNull(arguments[1]), Reason::kIntrinsic);
      answerByBranch(
          branchOff({classNamedBy(arguments[1]), Condition::kEqual, classNamedBy(mirror), Test::kSubtype}, 0.5F), 1);
      result = intConstant(0);
      break;
    case Builtin::kIsArray:
      result = type != nullptr ? intConstant(type->isArray() ? 1 : 0)
                               : answer({loadMetadata(classNamedBy(mirror), offsetof(Class, component), Type::kInt),
                                         Condition::kNotEqual, intConstant(0)});
      break;
    case Builtin::kIsPrimitive:
      result = type != nullptr
                   ? intConstant(type->isPrimitive() ? 1 : 0)
                   : answer({loadMetadata(classNamedBy(mirror), offsetof(Class, primitiveType), Type::kByte),
                             Condition::kNotEqual, intConstant(static_cast<int>(Type::kReference))});
      break;
    case Builtin::kIsInterface: {
      Node* modifiers = type != nullptr ? intConstant(type->flags)
                                        : loadMetadata(classNamedBy(mirror), offsetof(Class, flags), Type::kChar);
      result =
          answer({arithmetic(Op::kAnd, modifiers, classfile::kAccInterface), Condition::kNotEqual, intConstant(0)});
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
  suspend(outcomes, result);
  return true;
}

bool Parser::newArrayOf(Node* mirror, Node* length, Path*& outcomes) {
  if (!mayGuess(Reason::kIntrinsic)) return false;
  guess({length, Condition::kGreaterOrEqual, intConstant(0)}, Reason::kIntrinsic);
  Class* type = classOfMirror(mirror);
  if (Class* arrayClass = type != nullptr ? type->arrayClass.load(std::memory_order_acquire) : nullptr) {
    suspend(outcomes, allocate(Op::kNewArray, arrayClass, {length}));
    return true;
  }
  // The first array of a class, and arrays of primitives, are left to the real method.
  guess(!isNull(mirror), Reason::kIntrinsic);
  Node* component = classNamedBy(mirror);
  Node* known = load(component, nullptr, {kAnywhere, offsetof(Class, arrayClass), Type::kInt}, Node::kUnique);
  Node* primitive = loadMetadata(component, offsetof(Class, primitiveType), Type::kByte);
  Node* usable =
      select({primitive, Condition::kEqual, intConstant(static_cast<int>(Type::kReference))}, known, intConstant(0));
  Path* isUnusual = forceBranch({usable, Condition::kEqual, intConstant(0)}, 0.005F);
  suspend(outcomes, allocateLike(core.objectArray, usable, length));
  resume(*isUnusual);
  return false;
}

// As one node, a box that is only unboxed again disappears, which the two branches of valueOf() would prevent.
Node* Parser::box(Class* type, Node* value) {
  Class* holder = Loader::boot()->findClass(value->type == Type::kInt ? "java/lang/Integer$IntegerCache"
                                                                      : "java/lang/Long$LongCache");
  if (holder == nullptr || !holder->isInitialized()) return nullptr;
  Node* cache = readField(mirrorOf(holder), holder->findDeclaredField("cache"));
  const Field* field = type->findDeclaredField("value");
  Node* node = allocate(Op::kBox, type, {value, cache, lengthOf(cache)});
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
  KnownType known = typeOf(original);
  Class* type = known.type;
  if (type != nullptr && type->kind == gc::Shape::Kind::kInstance && type->isSubtypeOf(core.cloneable) &&
      !type->hasFinalizer && type->instanceBytes <= kLargestClonedBytes && (known.isExact || isLeaf(type))) {
    Node* copy = allocate(Op::kNew, type);
    for (; type != nullptr; type = type->super) {
      for (const Field& field : type->fields) {
        if (!field.isStatic()) store(copy, nullptr, accessOf(&field), load(original, nullptr, accessOf(&field)));
      }
    }
    return copy;
  }
  if (known.type == nullptr || !known.type->isArray() || !mayGuess(Reason::kIntrinsic)) {
    Node* copy = callRuntime(addressOf(operations::clone), Type::kReference, {original});
    copy->knownClass = known.type;
    copy->flags |= Node::kNonNull | (known.isExact ? Node::kExact : 0);
    return copy;
  }
  Node* length = lengthOf(original);
  Node* copy = allocateLike(known.type, classOf(original), length);
  Node* arguments[] = {original, intConstant(0), copy, intConstant(0), length};
  appendLeafCall(addressOf(interp::leaves::arrayCopy), Type::kVoid, arguments);
  guess({path_.block->nodes.back(), Condition::kEqual, graph_.constant(Type::kLong, 0)}, Reason::kIntrinsic);
  return copy;
}

void Parser::registerIfFinalizable(Node* object, Path*& outcomes) {
  auto [type, isExact] = typeOf(object);
  if (type != nullptr && !type->hasFinalizer && (isExact || isLeaf(type))) return;
  Node* hasFinalizer = loadMetadata(classOf(object), offsetof(Class, hasFinalizer), Type::kBoolean);
  Comparison isPlain{hasFinalizer, Condition::kEqual, intConstant(0)};
  if ((type == nullptr || !type->hasFinalizer) && mayGuess(Reason::kIntrinsic)) {
    return guess(isPlain, Reason::kIntrinsic);
  }
  addPath(outcomes, forceBranch(isPlain, 0.9F));
  callRuntime(addressOf(operations::registerFinalizer), Type::kVoid, {object});
}

}  // namespace tosca::jit
