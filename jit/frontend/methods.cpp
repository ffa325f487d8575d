// Entering a method, by a call or in the middle of a loop, and returning from it.
#include "interp/templates/registers.h"
#include "interp/tiering.h"
#include "jit/frontend/parser.h"
#include "runtime/base/flags.h"
#include "runtime/classfile/descriptor.h"

#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace tosca::jit {

Scope::Scope(MethodRecord& parsed, Scope* callerScope)
    : record(parsed),
      method(parsed.method),
      caller(callerScope),
      flow(parsed.flow()),
      code(method->code()),
      profile(flags::UseInterpreter ? interp::Profile::of(method) : nullptr),
      slotCount(code.maxLocals + code.maxStack + flow.lockingInstructions + (method->isSynchronized() ? 1 : 0)),
      waiting(makeArray<Path*>(flow.blocks().size())),
      frame{makeArray<Node*>(slotCount)} {}

void Parser::parseMethod() {
  Scope root(*compilation_.job.record, nullptr);
  scope_ = &root;
  if (root.flow.problem != nullptr) bailOut(root.flow.problem);
  compilation_.interpretedBytes = interpretedBytes_ = interp::interpretedFrameBytes(root.method);
  if (root.profile != nullptr) entries_ = std::clamp<float>(root.profile->calls, 1, flags::CompileThreshold + 1);

  auto* entry = make<Block>();
  resume({entry});
  Node* poll = nullptr;
  if (compilation_.isLoopEntry()) {
    enterCompiledLoop();
  } else {
    enterCompiledMethod();
    poll = appendSafepoint(graph_.newNode(Op::kPoll, Type::kVoid), false);
    path_.checkpoint = poll->state;
  }
  jumpTo(root.bci, root.frame);
  parseBlocks(0, root.flow.blocks().size());
  // Loops poll for themselves, so only recursion needs the poll at the entry.
  if (poll != nullptr && !callsJava_) poll->block->nodes.removeAt(poll->block->nodes.indexOf(poll));
}

void Parser::enterCompiledMethod() {
  Method* method = scope_->method;
  Arguments arguments = makeSpan<Node*>(method->argumentCount);
  uint32_t count = 0;
  auto receive = [&](Type type, Class* declared) {
    Type carrier = carrierOf(type);
    Node* argument = append(count < interp::kArgumentRegisters ? Op::kParameter : Op::kLoad, carrier);
    if (argument->op == Op::kParameter) {
      argument->bits = count;
    } else {
      auto offset = static_cast<int32_t>(offsetof(Thread, extraArguments) + count * sizeof(Value));
      argument->access = {kAnywhere, offset, carrier == Type::kInt ? Type::kInt : Type::kLong};
      argument->flags = Node::kUnique;
    }
    argument->knownClass = declared;
    arguments[count++] = argument;
  };
  if (!method->isStatic()) {
    receive(Type::kReference, method->holder->isInterface() ? nullptr : static_cast<Class*>(method->holder));
    arguments[0]->flags |= Node::kNonNull;
  }
  classfile::MethodDescriptor parameters(method->descriptor());
  for (classfile::Parameter each : parameters) receive(each.type, trustedClassOf(method->holder, each.descriptor));
  count = method->isStatic() ? 0 : 1;
  for (classfile::Parameter each : parameters) {
    arguments[count] = moveBits(computationalType(each.type), arguments[count]);
    count++;
  }
  beginMethod(arguments);
}

void Parser::enterCompiledLoop() {
  Scope& scope = *scope_;
  scope.bci = compilation_.job.entryBci;
  uint32_t position = scope.flow.positionAt(scope.bci);
  auto read = [&](Node* base, int32_t offset, Type type) {
    Node* value =
        load(base, nullptr, {kAnywhere, offset, type == Type::kReference ? Type::kLong : type}, Node::kUnique);
    value->type = type;  // a frame's references are not compressed
    return value;
  };
  Node* interpreted = append(Op::kParameter, Type::kLong);
  for (uint32_t local = 0; local < scope.code.maxLocals; local++) {
    if (!scope.flow.isLive(position, local)) continue;
    Type type = scope.flow.typeOfLocal(scope.code, position, local);
    if (type == Type::kVoid) bailOut("a live local is never read");
    scope.local(local) = read(interpreted, interp::localOffset(scope.method, local), type);
  }

  uint32_t locks = compilation_.job.heldLocks;
  if (scope.code.maxLocals + scope.code.maxStack + locks > scope.slotCount) bailOut("unbalanced monitors");
  Node* lockTop = append(Op::kLoad, Type::kLong);
  lockTop->access = {kAnywhere, offsetof(Thread, lockTop), Type::kLong};
  for (; scope.frame.locks < locks; scope.frame.locks++) {
    auto below = static_cast<int32_t>((locks - scope.frame.locks) * sizeof(LockRecord));
    scope.lockedObject(scope.frame.locks) = read(lockTop, -below, Type::kReference);
  }
  isPeeling_ = true;
}

void Parser::beginMethod(Arguments arguments) {
  uint32_t local = 0;
  for (Node* argument : arguments) {
    if (scope_->flow.isLive(0, local)) scope_->local(local) = argument;
    local += classfile::wordsOf(argument->type);
  }
  if (scope_->method->isSynchronized()) {
    lock(scope_->method->isStatic() ? mirrorOf(scope_->method->holder) : arguments[0], false);
  }
}

void Parser::returnValue(Node* value) {
  Scope& scope = *scope_;
  if (scope.method->has(classfile::VmAnnotation::kReservedStackAccess)) {
    appendSafepoint(graph_.newNode(Op::kCheckReservedZone, Type::kVoid), false);
  }
  releaseMethodLock();
  if (value != nullptr) value = narrow(scope.method->returnType, value);
  if (scope.caller != nullptr) {
    suspend(scope.returned, value);
  } else {
    finish(graph_.newNode(Op::kReturn, Type::kVoid, std::span(&value, value != nullptr ? 1 : 0)));
  }
}

void Parser::releaseMethodLock() {
  if (scope_->frame.locks != (scope_->method->isSynchronized() ? 1 : 0)) bailOut("unbalanced monitors");
  if (scope_->frame.locks != 0) unlock(scope_->lockedObject(0));
}

}  // namespace tosca::jit
