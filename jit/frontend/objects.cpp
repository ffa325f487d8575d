// Fields, arrays, allocation, type tests and monitors.
#include "jit/builder/final_fields.h"
#include "jit/code/runtime_calls.h"
#include "jit/frontend/parser.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/library/references.h"
#include "runtime/linking/initialization.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"
#include "runtime/operations/operations.h"

#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace tosca::jit {

namespace {

// The probabilities of two branches that have no profile.
constexpr float kMostlyInitialized = 0.99F;
constexpr float kSeldomNull = 0.1F;

uint16_t flagsOf(const Field* field) {
  if (field->isVolatile()) return Node::kOrdered;
  if (isBootClass(field->holder, library::kReference)) return Node::kUnique;  // the collector writes these
  return !field->isStatic() && isTrulyFinal(field) ? Node::kFinal : 0;
}

Access elementOf(Type type) {
  return {aliasClassOf(type), gc::kElementsOffset, type, static_cast<uint8_t>(sizeShift(type))};
}

}  // namespace

void Parser::parseUnlinked(Type result, uint32_t operands) {
  if (maySpeculate(Reason::kUnresolved)) return deoptimize(trapHere(Reason::kUnresolved));
  Node* last = operands >= 1 ? pop() : build_.intConstant(0);
  Node* first = operands == 2 ? pop() : last;
  Node* value =
      callRuntime(addressOf(runUnlinked), result,
                  {build_.intConstant(lowAddress(scope_->method)), build_.intConstant(scope_->bci), first, last});
  if (value != nullptr) push(value);
}

bool Parser::requireInitialized(Class* type) {
  if (type->isInitialized()) return true;
  if (type->state != ClassState::kInitializing && maySpeculate(Reason::kUnresolved)) {
    deoptimize(trapHere(Reason::kUnresolved));
    return false;
  }
  // Its own static methods run only once initialisation has begun on this thread, or has ended.
  if (scope_->method->holder == type && scope_->method->isStatic()) return true;
  Node* state = build_.load(build_.classConstant(type), nullptr, {kAnywhere, offsetof(Class, state), Type::kByte},
                            Node::kOrdered);
  build_.allowRepeating();  // it only looked
  Path* paths = build_.forceBranch(
      {state, Condition::kEqual, build_.intConstant(static_cast<int>(ClassState::kInitialized))}, kMostlyInitialized);
  askRuntime(addressOf(initializeClassSlowly), Type::kVoid, {build_.classConstant(type)});
  build_.merge(build_.suspend(paths));
  return true;
}

void Parser::accessField(const Instruction& instruction) {
  Opcode opcode = instruction.opcode();
  bool isStatic = opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic;
  bool writes = opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield;
  const Field* field = peekField(scope_->method, instruction.poolIndex(), opcode);
  if (field == nullptr) {
    Type type = typeFromDescriptor(scope_->method->version->file->pool.descriptor(instruction.poolIndex())[0]);
    return parseUnlinked(writes ? Type::kVoid : type, (isStatic ? 0 : 1) + (writes ? 1 : 0));
  }
  if (isStatic && !requireInitialized(field->holder)) return;
  Node* value = writes ? pop() : nullptr;
  Node* holder = isStatic ? build_.mirrorOf(field->holder) : pop();
  checkNotNull(holder);
  if (!writes) return push(build_.load(holder, nullptr, accessOf(field), flagsOf(field)));
  build_.store(holder, nullptr, accessOf(field), build_.truncate(field->type, value),
               flagsOf(field) | (field->isVolatile() ? Node::kFenced : 0));
}

// Method handles, VarHandles and records' own methods read fields this way. Any byte may lie in a boolean.
Node* Parser::readFieldAt(Node* object, const Node* offset, Type type) {
  const Class* holder = build_.typeOf(object).type;
  if (offset->op != Op::kConstant || type == Type::kBoolean || !build_.isNonNull(object) || holder == nullptr ||
      holder->kind != gc::Shape::Kind::kInstance) {
    return nullptr;
  }
  for (; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (field.isStatic() || field.offset != offset->bits || field.type != type) continue;
      // Unsafe can write the JDK's final fields too, but is refused the offsets of records and hidden classes.
      if (field.isFinal() && isJdkClass(holder)) return nullptr;
      return build_.load(object, nullptr, accessOf(&field), flagsOf(&field) & ~Node::kOrdered);
    }
  }
  return nullptr;
}

void Parser::checkElement(Node* array, Node* index, Type type) {
  // The verifier vouches for the array's class, but a baload or bastore may have either of two.
  if (type != Type::kByte) {
    build_.pinType(array, type == Type::kReference ? core.objectArray : primitiveArrayClass(type));
  }
  checkNotNull(array);
  Node* length = build_.lengthOf(array);
  check({index, Condition::kBelow, length}, Reason::kCheck, addressOf(operations::throwIndexOutOfBounds),
        {index, length});
}

void Parser::loadElement(Type type) {
  Node* index = pop();
  Node* array = pop();
  checkElement(array, index, type);
  push(build_.load(array, index, elementOf(type)));
}

void Parser::storeElement(Type type) {
  Node* value = pop();
  Node* index = pop();
  Node* array = pop();
  checkElement(array, index, type);
  if (type == Type::kReference) checkStorable(array, value);
  // A boolean array keeps only the lowest bit.
  if (type == Type::kByte && !value->range.isWithin({0, 1})) {
    Comparison holdsBooleans = build_.hasClass(array, primitiveArrayClass(Type::kBoolean));
    value = build_.select(holdsBooleans, build_.truncate(Type::kBoolean, value), value);
  }
  build_.store(array, index, elementOf(type), build_.truncate(type, value));
}

void Parser::checkStorable(Node* array, Node* value) {
  bool cameFromIt = value->op == Op::kLoad && isElement(value->access.aliasClass) && value->inputs[0] == array;
  if (value->isConstant(0) || cameFromIt) return;
  Proof proof;
  auto [arrayClass, isExact] = build_.typeOf(array, &proof);
  // Few arrays are of a subclass of the type that they are declared with. That one holds references tells nothing.
  bool isDeclared =
      array->op != Op::kParameter && (arrayClass != core.objectArray || proof.empty() || proof[0]->op != Op::kPin);
  if (arrayClass != nullptr && arrayClass->isArray() && build_.isKnownInstance(value, arrayClass->component) &&
      (isExact || (isDeclared && maySpeculate(Reason::kClass)))) {
    return speculate(build_.hasClass(array, arrayClass), Reason::kClass);
  }
  const void* thrower = addressOf(operations::throwArrayStore);
  if (!isExact || arrayClass->kind != gc::Shape::Kind::kReferenceArray) {
    return check({array, Condition::kEqual, value, Test::kStorable}, Reason::kCheck, thrower, {value});
  }
  // It is then a cast to a known class, which needs nothing of the array.
  Path* passed = branchOff(build_.isNull(value), kSeldomNull);
  if (build_.isAlive()) check(build_.isInstance(value, arrayClass->component), Reason::kCheck, thrower, {value});
  build_.suspend(passed);
  build_.merge(passed);
}

void Parser::parseAllocation(const Instruction& instruction) {
  Opcode opcode = instruction.opcode();
  if (opcode == Opcode::kNewarray) {
    return push(allocate(Op::kNewArray, primitiveArrayClass(instruction.arrayType()), {pop()}));
  }
  if (opcode == Opcode::kMultianewarray) {
    // The runtime makes these, from an array of their lengths.
    Node* lengths =
        allocate(Op::kNewArray, primitiveArrayClass(Type::kInt), {build_.intConstant(instruction.dimensions())});
    for (uint32_t i = instruction.dimensions(); i-- > 0;) {
      Node* length = pop();
      build_.store(lengths, build_.intConstant(i), elementOf(Type::kInt), length);
    }
    Node* method = build_.intConstant(lowAddress(scope_->method));
    return push(callRuntime(addressOf(runUnlinked), Type::kReference,
                            {method, build_.intConstant(scope_->bci), lengths, lengths}));
  }
  Class* type = peekClass(scope_->method->version, instruction.poolIndex());
  if (opcode == Opcode::kAnewarray) {
    Class* arrayClass = type != nullptr ? type->arrayClass.load(std::memory_order_acquire) : nullptr;
    if (arrayClass == nullptr) return parseUnlinked(Type::kReference, 1);
    return push(allocate(Op::kNewArray, arrayClass, {pop()}));
  }
  if (type == nullptr || type->isAbstract() || type->isInterface() || type == core.mirror) {
    return parseUnlinked(Type::kReference, 0);
  }
  if (!requireInitialized(type)) return;
  // Allocating waits for the constructor's arguments, so that storing them in the object needs no write barrier.
  compilation_.dependOn(type);
  Node* promise = graph_.newNode(Op::kUnallocated, Type::kReference);
  promise->allocated = promise->knownClass = type;
  promise->flags = Node::kOfKnownClass;
  push(promise);
}

// The constructor is about to be called, so the real object takes the place of the one that `new` promised.
void Parser::allocateReceiver(const Instruction& instruction) {
  Scope& scope = *scope_;
  classfile::MethodDescriptor descriptor(scope.method->version->file->pool.descriptor(instruction.poolIndex()));
  Node* promise = scope.frame.stack[scope.frame.depth - descriptor.parameterWords() - 1];
  if (promise->op != Op::kUnallocated) return;
  Node* object = allocate(Op::kNew, promise->allocated);
  for (ValueList* list : {&scope.frame.locals, &scope.frame.stack}) list->replace(promise, object);
}

Node* Parser::allocate(Op op, Class* type, std::initializer_list<Node*> inputs) {
  compilation_.dependOn(type);
  graph_.allocates = true;
  Node* node = graph_.newNode(op, Type::kReference, inputs);
  node->allocated = node->knownClass = type;
  node->flags = Node::kOfKnownClass;
  return appendSafepoint(node, false);
}

// A copy, since the interpreter goes on recording.
const interp::TypeProfile* Parser::typeProfile() const {
  const interp::TypeProfile* live = scope_->typesHere();
  if (live == nullptr) return nullptr;
  auto* copy = make<interp::TypeProfile>(*live);
  for (Class* type : copy->classes) {
    if (type != nullptr) compilation_.dependOn(type);
  }
  return copy;
}

// The path on which the object is null, unless it has never been.
Path* Parser::branchOffNull(Node* object) {
  if (build_.isNonNull(object)) return nullptr;
  const interp::TypeProfile* profile = scope_->typesHere();
  float total = 0;
  if (profile != nullptr) total = 0.0F + profile->counts[0] + profile->counts[1] + profile->others + profile->nulls;
  if (total > 0 && profile->nulls == 0 && maySpeculate(Reason::kNull) && maySpeculate(Reason::kUnreached)) {
    speculate(!build_.isNull(object), Reason::kNull);
    return nullptr;
  }
  // Half a null is added, since one that has not come yet still may.
  return branchOff(build_.isNull(object), total > 0 ? (profile->nulls + 0.5F) / (total + 1) : kSeldomNull);
}

// Comparing with the one class that was seen is much cheaper than a search among the interfaces.
void Parser::speculateOnClass(Node* object, const Class* type) {
  if (!type->isSecondary() || build_.typeOf(object).isExact || !maySpeculate(Reason::kClass)) return;
  const interp::TypeProfile* profile = typeProfile();
  if (profile != nullptr && profile->classes[0] != nullptr && profile->classes[1] == nullptr && profile->others == 0) {
    speculate(build_.hasClass(object, profile->classes[0]), Reason::kClass);
  }
}

void Parser::parseTypeTest(const Instruction& instruction) {
  bool isCast = instruction.opcode() == Opcode::kCheckcast;
  Class* type = peekClass(scope_->method->version, instruction.poolIndex());
  Node* object = pop();
  if (isCast && (object->isConstant(0) || (type != nullptr && build_.isKnownInstance(object, type)))) {
    return push(object);
  }
  Path* outcomes = nullptr;
  if (type == nullptr) {
    // Null passes without the class being resolved.
    addPath(outcomes, branchOff(build_.isNull(object), kEitherWay), isCast ? object : build_.intConstant(0));
    if (build_.isAlive()) {
      push(object);
      parseUnlinked(isCast ? Type::kReference : Type::kInt, 1);
      if (build_.isAlive()) build_.suspend(outcomes, pop());
      scope_->frame.depth = scope_->depthBefore - 1;  // whether or not that path has gone on
    }
    return finishInstruction(outcomes, Type::kInt);
  }
  if (!isCast) {
    testInstance(object, type, outcomes);
    return finishInstruction(outcomes, Type::kInt);
  }
  outcomes = branchOffNull(object);
  if (build_.isAlive()) {
    speculateOnClass(object, type);
    check(build_.isInstance(object, type), Reason::kCheck, addressOf(operations::throwClassCast),
          {object, build_.classConstant(type)});
  }
  build_.suspend(outcomes);
  build_.merge(outcomes);
  build_.pinType(object, type);
  push(object);
}

void Parser::testInstance(Node* object, Class* type, Path*& outcomes) {
  Node* no = build_.intConstant(0);
  addPath(outcomes, branchOffNull(object), no);
  if (!build_.isAlive()) return;
  if (!build_.isKnownInstance(object, type)) speculateOnClass(object, type);
  // The branch that follows knows best how often the test succeeds.
  float probability = kEitherWay;
  Instruction next = Instruction(scope_->code, scope_->bci).next();
  bool isTested = next.opcode() == Opcode::kIfeq || next.opcode() == Opcode::kIfne;
  if (const interp::BranchProfile* counts = isTested ? scope_->branchAt(next.bci()) : nullptr) {
    float successes = next.opcode() == Opcode::kIfne ? counts->taken : counts->notTaken;
    probability = shareOf(successes, static_cast<float>(counts->taken) + counts->notTaken);
  }
  Node* yes = build_.intConstant(1);
  addPath(outcomes, branchOff(build_.isInstance(object, type), probability), yes);
  build_.suspend(outcomes, no);
}

void Parser::lock(Node* object, bool resumesAfter) {
  Scope& scope = *scope_;
  scope.frame.locks.set(scope.frame.lockCount++, object);
  scope.stateBefore = scope.stateDuring = nullptr;  // any that were made lack this lock
  appendSafepoint(graph_.newNode(Op::kLock, Type::kVoid, {object}), resumesAfter);
}

void Parser::unlock(Node* object) {
  scope_->frame.locks.set(--scope_->frame.lockCount, nullptr);
  build_.append(Op::kUnlock, Type::kVoid, {object});
}

}  // namespace tosca::jit
