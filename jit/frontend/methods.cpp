// Entering a method, by a call or in the middle of a loop, and returning from it.
#include "interp/shared/templates/registers.h"
#include "interp/tiering/transfer/tiering.h"
#include "jit/frontend/parser.h"
#include "runtime/base/flags.h"
#include "runtime/classfile/descriptor.h"

#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace tosca::jit {

namespace {

// Beyond this, a compilation would keep all the others waiting.
constexpr uint32_t kMostNodes = 100'000;

}  // namespace

Scope::Scope(CompilerRecord& parsed, FrameState* callingState, bool isCaught)
    : record(parsed),
      method(parsed.method),
      caller(callingState),
      callerCatches(isCaught),
      flow(parsed.flow()),
      code(method->code()),
      profile(flags::UseInterpreter ? interp::profileOf(method) : nullptr),
      waiting(makeArray<Path*>(flow.blocks().size())) {}

void Parser::parseMethod() {
  Scope root(*compilation_.job.record, nullptr, false);
  scope_ = &root;
  enterContext();
  mostNodes_ = kMostNodes;
  if (root.flow.problem != nullptr) bailOut(root.flow.problem);
  compilation_.interpretedBytes = interp::interpretedFrameBytes(root.method);

  build_.resume({make<Block>()});
  Node* poll = nullptr;
  if (compilation_.isLoopEntry()) {
    enterCompiledLoop();
  } else {
    enterCompiledMethod();
    poll = appendSafepoint(graph_.newNode(Op::kPoll, Type::kVoid), false);
  }
  jumpTo(root.bci);
  parseBlocks(0, root.flow.blocks().size());
  // Loops poll for themselves, so only recursion needs the poll at the entry, and code that has to be replaced.
  if (poll != nullptr && !callsJava_ && compilation_.stage != Stage::kCounting) poll->become(Op::kCheckpoint);
}

Endings Parser::parseCallee(CompilerRecord& callee, Arguments arguments, FrameState* caller, bool callerCatches) {
  compilation_.absorb(callee.method);
  Scope scope(callee, caller, callerCatches);
  // Deoptimising must not overflow the stack, so the entry probes for all the frames that it could make.
  size_t stackBytes = interp::interpretedFrameBytes(callee.method);
  for (const FrameState* state = caller; state != nullptr; state = state->caller) {
    stackBytes += interp::interpretedFrameBytes(state->method);
  }
  compilation_.interpretedBytes = std::max(compilation_.interpretedBytes, stackBytes);
  compilation_.inlinedBytes += scope.code.size();
  // A loop's phi does not know its class, but a receiver has that of the method.
  if (!callee.method->isStatic() && arguments[0]->op == Op::kPhi) {
    build_.pinType(arguments[0], trustedPartOf(callee.method->holder));
  }

  const Node* callersResumePoint = build_.here().resumePoint;
  const Origin origin = build_.origin;
  compilation_.inlinedCalls.add(origin);
  build_.origin = {callee.method, 0, origin.outermostBci, compilation_.inlinedCalls.size()};
  Scope* outer = std::exchange(scope_, &scope);
  enterContext();
  beginMethod(arguments);
  jumpTo(0);
  parseBlocks(0, scope.flow.blocks().size());
  scope_ = outer;
  build_.origin = origin;

  for (Path* path = scope.endings.returned; path != nullptr; path = path->next) {
    // A state inside the callee is larger than a new one would be.
    if (path->resumePoint != callersResumePoint) path->resumePoint = nullptr;
    path->isPastEffect = true;  // as far as the caller's instruction knows
  }
  return scope.endings;
}

void Parser::enterCompiledMethod() {
  Method* method = scope_->method;
  Arguments arguments = makeSpan<Node*>(method->argumentCount);
  uint32_t count = 0;
  auto receive = [&](Type type, Class* declared) {
    Type carrier = carrierOf(type);
    Node* argument = graph_.newNode(count < interp::kArgumentRegisters ? Op::kParameter : Op::kLoad, carrier);
    if (argument->op == Op::kParameter) {
      argument->argumentIndex = count;
    } else {
      auto offset = static_cast<int32_t>(offsetof(Thread, extraArguments) + count * sizeof(Value));
      argument->access = {kAnywhere, offset, carrier == Type::kInt ? Type::kInt : Type::kLong};
      argument->flags = Node::kUnique;
    }
    argument->knownClass = declared;
    arguments[count++] = build_.append(argument);
  };
  if (!method->isStatic()) {
    receive(Type::kReference, method->holder->isInterface() ? nullptr : static_cast<Class*>(method->holder));
    arguments[0]->flags |= Node::kNonNull;
  }
  classfile::MethodDescriptor parameters(method->descriptor());
  for (classfile::Parameter each : parameters) receive(each.type, trustedClassOf(method->holder, each.descriptor));
  // Only now may floats move to their own registers: each parameter must be taken over before any other node runs.
  count = method->isStatic() ? 0 : 1;
  for (classfile::Parameter each : parameters) {
    arguments[count] = build_.moveBits(computationalType(each.type), arguments[count]);
    count++;
  }
  beginMethod(arguments);
}

// On-stack replacement. The code's one argument is the interpreted frame, from which it loads the live locals.
void Parser::enterCompiledLoop() {
  Scope& scope = *scope_;
  scope.bci = compilation_.job.entryBci;
  uint32_t position = scope.flow.positionAt(scope.bci);
  auto read = [&](Node* base, int32_t offset, Type type) {
    Node* value =
        build_.load(base, nullptr, {kAnywhere, offset, type == Type::kReference ? Type::kLong : type}, Node::kUnique);
    value->type = type;  // a frame's references are not compressed
    return value;
  };
  Node* interpreted = build_.append(Op::kParameter, Type::kLong);
  for (uint32_t local = 0; local < scope.code.maxLocals; local++) {
    if (!scope.flow.isLive(position, local)) continue;
    Type type = scope.flow.typeOfLocal(scope.code, position, local);
    if (type == Type::kVoid) bailOut("a live local is never read");
    scope.frame.locals.set(local, read(interpreted, interp::localOffset(scope.method, local), type));
  }

  uint32_t locks = compilation_.job.heldLocks;
  const uint32_t ownLocks = scope.method->isSynchronized() ? 1 : 0;
  if (locks < ownLocks || locks > ownLocks + scope.flow.lockingInstructions) bailOut("unbalanced monitors");
  // The objects that the frame has locked are in the thread's newest lock records.
  Node* lockTop = graph_.newNode(Op::kLoad, Type::kLong);
  lockTop->access = {kAnywhere, offsetof(Thread, lockTop), Type::kLong};
  build_.append(lockTop);
  for (; scope.frame.lockCount < locks; scope.frame.lockCount++) {
    auto below = static_cast<int32_t>((locks - scope.frame.lockCount) * sizeof(LockRecord));
    scope.frame.locks.set(scope.frame.lockCount, read(lockTop, -below, Type::kReference));
  }
  isPeeling_ = true;
}

void Parser::beginMethod(Arguments arguments) {
  uint32_t local = 0;
  for (Node* argument : arguments) {
    if (scope_->flow.isLive(0, local)) scope_->frame.locals.set(local, argument);
    local += classfile::wordsOf(argument->type);
  }
  if (scope_->counting != nullptr) count(&scope_->counting->entries);
  build_.allowRepeating();
  if (!scope_->method->isSynchronized()) return;
  lock(scope_->method->isStatic() ? build_.mirrorOf(scope_->method->holder) : arguments[0], false);
  build_.allowRepeating();  // the first instruction's state holds the lock
}

void Parser::returnValue(Node* value) {
  Scope& scope = *scope_;
  if (scope.method->has(classfile::VmAnnotation::kReservedStackAccess)) {
    appendSafepoint(graph_.newNode(Op::kCheckReservedZone, Type::kVoid), false);
  }
  releaseMethodLock();
  if (value != nullptr) value = build_.truncate(scope.method->returnType, value);
  if (scope.isInlined()) {
    build_.suspend(scope.endings.returned, value);
  } else {
    build_.finish(graph_.newNode(Op::kReturn, Type::kVoid, std::span(&value, value != nullptr ? 1 : 0)));
  }
}

void Parser::releaseMethodLock() {
  if (scope_->frame.lockCount != (scope_->method->isSynchronized() ? 1 : 0)) bailOut("unbalanced monitors");
  if (scope_->frame.lockCount != 0) unlock(scope_->frame.locks[0]);
}

}  // namespace tosca::jit
