// The ways out of straight code: frame states, guesses that deoptimise, calls to the runtime, and exceptions.
#include "jit/code/runtime_calls.h"
#include "jit/frontend/parser.h"
#include "runtime/linking/exceptions.h"
#include "runtime/objects/known.h"

namespace tosca::jit {

FrameState* Parser::captureState(Scope& scope, uint32_t depth) {
  uint32_t locals = scope.code.maxLocals;
  while (locals > 0 && scope.local(locals - 1) == nullptr) locals--;
  constexpr size_t kMostStateValues = size_t{4} << 20;
  if ((stateValues_ += locals + depth) > kMostStateValues) throw Bailout{"too large", compilation_.job.record};
  Node** values = makeArray<Node*>(locals + depth + scope.frame.locks);
  Node** stack = std::copy_n(scope.frame.slots, locals, values);
  Node** locks = std::remove_copy(&scope.stack(0), &scope.stack(depth), stack, nullptr);
  std::copy_n(&scope.lockedObject(0), scope.frame.locks, locks);
  return make<FrameState>(scope.method, scope.caller != nullptr ? stateDuring(*scope.caller) : nullptr, values,
                          static_cast<uint16_t>(scope.bci), static_cast<uint16_t>(locals),
                          static_cast<uint16_t>(locks - stack), static_cast<uint16_t>(scope.frame.locks));
}

// Popping leaves the values in their slots, and an instruction pushes only at its end.
FrameState* Parser::stateBefore() {
  if (scope_->stateBefore == nullptr) scope_->stateBefore = captureState(*scope_, scope_->depthBefore);
  return scope_->stateBefore;
}

FrameState* Parser::stateDuring(Scope& scope) {
  if (scope.stateDuring == nullptr) scope.stateDuring = captureState(scope, scope.frame.depth);
  return scope.stateDuring;
}

FrameState* Parser::checkpoint() {
  if (path_.checkpoint == nullptr) path_.checkpoint = stateBefore();
  return path_.checkpoint;
}

void Parser::guess(const Comparison& comparison, Trap trap) {
  Comparison simple = simplify(comparison);
  if (decide(simple) != true) guard(simple, checkpoint(), trap);
}

void Parser::deoptimize(Trap trap, bool mayBecomeGuard) {
  Node* exit = graph_.newNode(Op::kDeoptimize, Type::kVoid);
  exit->state = checkpoint();
  exit->trap = trap;
  Block* block = path_.block;
  Block* from = block->nodes.empty() && block->predecessors.size() == 1 ? block->predecessors[0] : nullptr;
  if (!mayBecomeGuard || from == nullptr || from->last()->op != Op::kBranch) return finish(exit);

  // A branch straight to an exit is a guard.
  Node* test = from->last();
  if (from->successors[0] == block) test->condition = negated(test->condition);
  test->op = Op::kGuard;
  test->state = exit->state;
  test->trap = trap;
  from->successors.removeAt(from->successors.indexOf(block));
  path_.block = from;
  append(Op::kGoto, Type::kVoid);
  path_.block = nullptr;
}

void Parser::check(const Comparison& comparison, Reason reason, const void* thrower,
                   std::initializer_list<Node*> arguments) {
  Comparison simple = simplify(comparison);
  if (decide(simple) == true) return;
  if (mayGuess(reason)) return guard(simple, checkpoint(), trapHere(reason));
  Path* failed = forceBranch(!simple, kRarely);
  Path passed = path_;
  resume(*failed);
  askRuntime(thrower, Type::kVoid, arguments);
  finish(graph_.newNode(Op::kUnreachable, Type::kVoid));
  resume(passed);
}

void Parser::checkNotNull(Node* object) {
  if (!isNonNull(object)) check(!isNull(object), Reason::kNull, addressOf(throwNullPointer), {});
}

Node* Parser::appendSafepoint(Node* node, bool resumesAfter) {
  node->state = resumesAfter ? stateDuring(*scope_) : stateBefore();
  if (resumesAfter) node->flags |= Node::kResumesAfter;
  return append(node);
}

Node* Parser::appendCall(Node* call, Type result, bool resumesAfter) {
  call->type = carrierOf(result);
  call->range = rangeOfType(isFloating(result) ? call->type : result);
  appendSafepoint(call, resumesAfter);
  forgetMemory();
  noteEffect();
  if (scope_->catches) {
    Block* from = path_.block;
    finish(graph_.newNode(Op::kMayThrow, Type::kVoid));
    Path* returns = newSuccessor(from, path_, 1);
    resume(*newSuccessor(from, path_, kRarely));
    Node* exception = append(Op::kCaught, Type::kReference);
    exception->knownClass = core.throwable;
    exception->flags = Node::kNonNull;
    throwException(exception);
    resume(*returns);
  }
  return result != Type::kVoid ? moveBits(computationalType(result), call) : nullptr;
}

Node* Parser::newRuntimeCall(const void* function, std::initializer_list<Node*> arguments) {
  Node* call = graph_.newNode(Op::kCall, Type::kVoid, arguments);
  call->dispatch = Dispatch::kRuntime;
  call->function = function;
  return call;
}

bool Parser::isPruned(uint32_t handler) const {
  const Scope& scope = *scope_;
  if (scope.profile != nullptr && scope.profile->handlersEntered[handler]) return false;
  return compilation_.mayGuess(scope.record, scope.code.handlers[handler].handler, Reason::kUnreached);
}

void Parser::throwException(Node* exception) {
  AbstractFrame frame = scope_->copyFrame();
  frame.depth = 0;
  noteEffect();
  suspend(scope_->thrown, exception)->frame = frame;
}

// All the exceptions of one block go through one series of tests, since the same handlers cover all of it.
void Parser::dispatchThrown() {
  Scope& scope = *scope_;
  mergeFrames(std::exchange(scope.thrown, nullptr));
  Node* exception = path_.value;
  uint32_t start = scope.flow.blocks()[scope.position].start;
  beginInstruction(start);
  for (uint32_t handler = 0; handler < scope.code.handlers.size() && isAlive(); handler++) {
    const classfile::ExceptionHandler& entry = scope.code.handlers[handler];
    if (!entry.covers(start)) continue;
    Class* type = entry.catchTypeIndex == 0 ? core.object : peekClass(scope.method->holder, entry.catchTypeIndex);
    Path* caught = nullptr;
    if (type != nullptr) {
      caught = branchOff(isInstance(exception, type), isPruned(handler) ? kRarely : 0.5F);
    } else {
      Node* arguments[] = {exception, classConstant(scope.method->holder), intConstant(entry.catchTypeIndex)};
      Node* mayMatch = appendLeafCall(addressOf(mayBeCaughtAs), Type::kInt, arguments);
      caught = branchOff({mayMatch, Condition::kNotEqual, intConstant(0)}, kRarely);
    }
    if (caught == nullptr) continue;
    Path passed = path_;
    resume(*caught);
    if (type == nullptr || isPruned(handler)) {
      rethrowInInterpreter(exception, {scope.method, entry.handler, Reason::kUnreached});
    } else {
      AbstractFrame frame = scope.copyFrame();
      frame.slots[scope.code.maxLocals + frame.depth++] = exception;
      jumpTo(entry.handler, frame);
    }
    resume(passed);
  }
  if (!isAlive()) return;

  releaseMethodLock();
  if (scope.caller == nullptr) return finish(graph_.newNode(Op::kThrow, Type::kVoid, {exception}));
  scope_ = scope.caller;
  throwException(exception);
  scope_ = &scope;
}

void Parser::rethrowInInterpreter(Node* exception, Trap trap) {
  Scope& scope = *scope_;
  // The state names the block's start, where only what the handlers read is sure to have the type that it has now.
  const AbstractFrame frame = std::exchange(scope.frame, scope.copyFrame());
  for (uint32_t local = 0; local < scope.code.maxLocals; local++) {
    auto reads = [&](const classfile::ExceptionHandler& entry) {
      return entry.covers(scope.bci) && scope.flow.isLive(scope.flow.positionAt(entry.handler), local);
    };
    if (scope.local(local) != nullptr && std::ranges::none_of(scope.code.handlers, reads)) scope.local(local) = nullptr;
  }
  push(exception);
  Node* exit = graph_.newNode(Op::kDeoptimize, Type::kVoid);
  exit->state = captureState(scope, 1);
  exit->trap = trap;
  exit->flags = Node::kRethrows;
  finish(exit);
  scope.frame = frame;
}

}  // namespace tosca::jit
