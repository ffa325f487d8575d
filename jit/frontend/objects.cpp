// Fields, arrays, allocation, type tests and monitors.
#include "jit/code/runtime_calls.h"
#include "jit/frontend/final_fields.h"
#include "jit/frontend/parser.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/operations.h"
#include "runtime/objects/access.h"
#include "runtime/objects/known.h"

#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace tosca::jit {

namespace {

uint16_t flagsOf(const Field* field) {
  if (field->isVolatile()) return Node::kOrdered;
  if (isBootClass(field->holder, "java/lang/ref/Reference")) return Node::kUnique;  // the collector writes these
  return !field->isStatic() && isTrustedFinal(field) ? Node::kFinal : 0;
}

Access elementOf(Type type) {
  return {locationOf(type), gc::kElementsOffset, type, static_cast<uint8_t>(sizeShift(type))};
}

}  // namespace

void Parser::parseUnlinked(Type result, uint32_t operands) {
  if (mayGuess(Reason::kUnresolved)) return deoptimize(trapHere(Reason::kUnresolved));
  Node* last = operands >= 1 ? pop() : intConstant(0);
  Node* first = operands == 2 ? pop() : last;
  Node* value = callRuntime(addressOf(runUnlinked), result,
                            {intConstant(lowAddress(scope_->method)), intConstant(scope_->bci), first, last});
  if (value != nullptr) push(value);
}

bool Parser::requireInitialized(Class* type) {
  if (type->isInitialized()) return true;
  if (type->state != ClassState::kInitializing && mayGuess(Reason::kUnresolved)) {
    deoptimize(trapHere(Reason::kUnresolved));
    return false;
  }
  // Its own static methods run only once initialisation has begun on this thread, or has ended.
  if (scope_->method->holder == type && scope_->method->isStatic()) return true;
  Node* state = load(classConstant(type), nullptr, {kAnywhere, offsetof(Class, state), Type::kByte}, Node::kOrdered);
  Path* paths = forceBranch({state, Condition::kEqual, intConstant(static_cast<int>(ClassState::kInitialized))}, 0.99F);
  askRuntime(addressOf(initializeClassSlowly), Type::kVoid, {classConstant(type)});
  merge(suspend(paths));
  return true;
}

void Parser::accessField(const Instruction& instruction) {
  Opcode opcode = instruction.opcode();
  bool isStatic = opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic;
  bool writes = opcode == Opcode::kPutstatic || opcode == Opcode::kPutfield;
  const Field* field = peekField(scope_->method, instruction.poolIndex(), opcode);
  if (field == nullptr) {
    Type type = typeFromDescriptor(scope_->method->holder->file->pool.descriptor(instruction.poolIndex())[0]);
    return parseUnlinked(writes ? Type::kVoid : type, (isStatic ? 0 : 1) + (writes ? 1 : 0));
  }
  if (isStatic && !requireInitialized(field->holder)) return;
  Node* value = writes ? pop() : nullptr;
  Node* holder = isStatic ? mirrorOf(field->holder) : pop();
  checkNotNull(holder);
  if (!writes) return push(readField(holder, field));
  store(holder, nullptr, accessOf(field), narrow(field->type, value),
        flagsOf(field) | (field->isVolatile() ? Node::kFenced : 0));
}

Node* Parser::readField(Node* holder, const Field* field) {
  Object* object = compilation_.objectOf(holder);
  if (object != nullptr &&
      (field->isStatic() ? field->holder->isInitialized() : tosca::isInstance(object, field->holder))) {
    bool isStable = field->info->has(classfile::VmAnnotation::kStable);
    bool isTarget = field->name() == "target" && isBootClass(field->holder, "java/lang/invoke/CallSite") &&
                    mayGuess(Reason::kUnresolved);  // unless it keeps changing
    if (isStable || isTarget || isTrustedFinal(field)) {
      Node* value = constantAt(object, field->offset, field->type);
      if (value->op == Op::kObject && isStable) value->stableDimensions = field->descriptor().find_first_not_of('[');
      if (value->op == Op::kObject && isTarget) {
        compilation_.assume({.kind = Assumption::Kind::kCallSiteTarget,
                             .callSite = static_cast<uint32_t>(holder->bits),
                             .target = static_cast<uint32_t>(value->bits)});
      }
      if (!value->isConstant(0) || isTrustedFinal(field)) return value;
    }
  }
  return load(holder, nullptr, accessOf(field), flagsOf(field));
}

Node* Parser::constantAt(Object* object, size_t offset, Type type) {
  Value value = loadValue(object, offset, type);
  if (type == Type::kReference) return compilation_.objectConstant(value.asObject());
  return graph_.constant(computationalType(type), value.asLong());
}

void Parser::checkBounds(Node* index, Node* length) {
  check({index, Condition::kBelow, length}, Reason::kCheck, addressOf(operations::throwIndexOutOfBounds),
        {index, length});
}

void Parser::loadElement(Type type) {
  Node* index = pop();
  Node* array = pop();
  checkNotNull(array);
  Node* length = lengthOf(array);
  checkBounds(index, length);
  if (array->stableDimensions != 0 && index->op == Op::kConstant && index->bits >= 0 && index->bits < length->bits &&
      locationOf(array->knownClass->elementType()) == locationOf(type)) {
    Node* value = constantAt(compilation_.objectOf(array), elementOffset(type, index->bits), type);
    if (value->op == Op::kObject && array->stableDimensions > 1) value->stableDimensions = array->stableDimensions - 1;
    if (!value->isConstant(0)) return push(value);
  }
  uint32_t oldNodes = graph_.nodeCount;
  Node* value = load(array, index, elementOf(type));
  if (type == Type::kReference && value->id >= oldNodes) {
    Class* arrayClass = typeOf(array).type;
    bool isKnown = arrayClass != nullptr && arrayClass->isArray() && !arrayClass->component->isInterface();
    if (isKnown) value->knownClass = arrayClass->component;
  }
  push(value);
}

void Parser::storeElement(Type type) {
  Node* value = pop();
  Node* index = pop();
  Node* array = pop();
  checkNotNull(array);
  checkBounds(index, lengthOf(array));
  if (type == Type::kReference) checkStorable(array, value);
  if (type == Type::kByte && !value->range.isWithin({0, 1})) {
    Comparison holdsBooleans = hasClass(array, primitiveArrayClass(Type::kBoolean));
    value = select(holdsBooleans, narrow(Type::kBoolean, value), value);
  }
  store(array, index, elementOf(type), narrow(type, value));
}

void Parser::checkStorable(Node* array, Node* value) {
  bool cameFromIt = value->op == Op::kLoad && isElement(value->access.location) && value->inputs[0] == array;
  if (value->isConstant(0) || cameFromIt) return;
  auto [arrayClass, isExact] = typeOf(array);
  // Few arrays are of a subclass of the type that they are declared with.
  if (arrayClass != nullptr && arrayClass->isArray() && isKnownInstance(value, arrayClass->component) &&
      (isExact || (array->op != Op::kParameter && mayGuess(Reason::kClass)))) {
    return guess(hasClass(array, arrayClass), Reason::kClass);
  }
  check({array, Condition::kEqual, value, Test::kStorable}, Reason::kCheck, addressOf(operations::throwArrayStore),
        {value});
}

void Parser::parseAllocation(const Instruction& instruction) {
  Opcode opcode = instruction.opcode();
  if (opcode == Opcode::kNewarray) {
    return push(allocate(Op::kNewArray, primitiveArrayClass(instruction.arrayType()), {pop()}));
  }
  if (opcode == Opcode::kMultianewarray) {
    Node* lengths = allocate(Op::kNewArray, primitiveArrayClass(Type::kInt), {intConstant(instruction.dimensions())});
    for (uint32_t i = instruction.dimensions(); i-- > 0;) store(lengths, intConstant(i), elementOf(Type::kInt), pop());
    Node* method = intConstant(lowAddress(scope_->method));
    return push(
        callRuntime(addressOf(runUnlinked), Type::kReference, {method, intConstant(scope_->bci), lengths, lengths}));
  }
  Class* type = peekClass(scope_->method->holder, instruction.poolIndex());
  if (opcode == Opcode::kAnewarray) {
    Class* arrayClass = type != nullptr ? type->arrayClass.load(std::memory_order_acquire) : nullptr;
    if (arrayClass == nullptr) return parseUnlinked(Type::kReference, 1);
    return push(allocate(Op::kNewArray, arrayClass, {pop()}));
  }
  if (type == nullptr || type->isAbstract() || type->isInterface() || type == core.mirror) {
    return parseUnlinked(Type::kReference, 0);
  }
  if (!requireInitialized(type)) return;
  // Allocating waits for the constructor's arguments, so that the object is still young when they are stored in it.
  compilation_.dependOn(type);
  Node* promise = graph_.newNode(Op::kUnallocated, Type::kReference);
  promise->allocated = promise->knownClass = type;
  promise->flags = Node::kOfKnownClass;
  push(promise);
}

void Parser::allocateReceiver(const Instruction& instruction) {
  Scope& scope = *scope_;
  classfile::MethodDescriptor descriptor(scope.method->holder->file->pool.descriptor(instruction.poolIndex()));
  Node* promise = scope.stack(scope.frame.depth - descriptor.parameterWords() - 1);
  if (promise->op != Op::kUnallocated) return;
  std::replace(scope.frame.slots, &scope.stack(scope.frame.depth), promise, allocate(Op::kNew, promise->allocated));
}

Node* Parser::allocate(Op op, Class* type, std::initializer_list<Node*> inputs) {
  compilation_.dependOn(type);
  Node* node = graph_.newNode(op, Type::kReference, inputs);
  node->allocated = node->knownClass = type;
  node->flags = Node::kOfKnownClass;
  return appendSafepoint(node, false);
}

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
  if (isNonNull(object)) return nullptr;
  const interp::TypeProfile* profile = scope_->typesHere();
  float total = 0;
  if (profile != nullptr) total = 0.0F + profile->counts[0] + profile->counts[1] + profile->others + profile->nulls;
  if (total > 0 && profile->nulls == 0 && mayGuess(Reason::kNull) && mayGuess(Reason::kUnreached)) {
    guess(!isNull(object), Reason::kNull);
    return nullptr;
  }
  return branchOff(isNull(object), total > 0 ? (profile->nulls + 0.5F) / (total + 1) : 0.1F);
}

// Comparing with the one class that was seen is much cheaper than a search among the interfaces.
void Parser::guessClassForTest(Node* object, const Class* type) {
  if (!type->isSecondary() || typeOf(object).isExact || !mayGuess(Reason::kClass)) return;
  const interp::TypeProfile* profile = typeProfile();
  if (profile != nullptr && profile->classes[0] != nullptr && profile->classes[1] == nullptr && profile->others == 0) {
    guess(hasClass(object, profile->classes[0]), Reason::kClass);
  }
}

void Parser::parseTypeTest(const Instruction& instruction) {
  bool isCast = instruction.opcode() == Opcode::kCheckcast;
  Class* type = peekClass(scope_->method->holder, instruction.poolIndex());
  Node* object = pop();
  if (isCast && (object->isConstant(0) || (type != nullptr && isKnownInstance(object, type)))) return push(object);
  Path* outcomes = nullptr;
  if (type == nullptr) {
    // Null passes without the class being resolved.
    addPath(outcomes, branchOff(isNull(object), 0.5F), isCast ? object : intConstant(0));
    if (isAlive()) {
      push(object);
      parseUnlinked(isCast ? Type::kReference : Type::kInt, 1);
      if (isAlive()) suspend(outcomes, pop());
      scope_->frame.depth = scope_->depthBefore - 1;
    }
    return finishInstruction(outcomes, Type::kInt);
  }
  if (!isCast) {
    testInstance(object, type, outcomes);
    return finishInstruction(outcomes, Type::kInt);
  }
  outcomes = branchOffNull(object);
  if (isAlive()) {
    guessClassForTest(object, type);
    check(isInstance(object, type), Reason::kCheck, addressOf(operations::throwClassCast),
          {object, classConstant(type)});
  }
  suspend(outcomes);
  merge(outcomes);
  learnType(object, type, false);
  push(object);
}

void Parser::testInstance(Node* object, Class* type, Path*& outcomes) {
  addPath(outcomes, branchOffNull(object), intConstant(0));
  if (!isAlive()) return;
  if (!isKnownInstance(object, type)) guessClassForTest(object, type);
  // The branch that follows knows best how often the test succeeds.
  float probability = 0.5F;
  Instruction next = Instruction(scope_->code, scope_->bci).next();
  bool isTested = next.opcode() == Opcode::kIfeq || next.opcode() == Opcode::kIfne;
  if (const interp::BranchProfile* counts = isTested ? scope_->branchAt(next.bci()) : nullptr) {
    float successes = next.opcode() == Opcode::kIfne ? counts->taken : counts->notTaken;
    probability = shareOf(successes, static_cast<float>(counts->taken) + counts->notTaken);
  }
  addPath(outcomes, branchOff(isInstance(object, type), probability), intConstant(1));
  suspend(outcomes, intConstant(0));
}

void Parser::lock(Node* object, bool resumesAfter) {
  Scope& scope = *scope_;
  if (scope.code.maxLocals + scope.code.maxStack + scope.frame.locks == scope.slotCount) bailOut("unbalanced monitors");
  scope.lockedObject(scope.frame.locks++) = object;
  scope.stateBefore = scope.stateDuring = nullptr;
  appendSafepoint(graph_.newNode(Op::kLock, Type::kVoid, {object}), resumesAfter);
  forgetMemory();
  noteEffect();
}

void Parser::unlock(Node* object) {
  scope_->frame.locks--;
  append(Op::kUnlock, Type::kVoid, {object});
  noteEffect();
}

}  // namespace tosca::jit
