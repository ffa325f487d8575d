// The ways out of straight code: frame states, speculations that deoptimise, and calls to the runtime.
#include "jit/code/deferred_exceptions.h"
#include "jit/frontend/parser.h"
#include "runtime/exceptions/exceptions.h"

namespace tosca::jit {

namespace {

// The probability of a check failing, where it has done so before and a handler has run: seldom, but not cold.
constexpr float kCaughtFailures = 0.03F;
// A block that runs less often than this, for each allocation, may be the only one that needs the object.
constexpr float kSeldomUsed = 0.7F;

}  // namespace

FrameState* Parser::captureState(const AbstractFrame& frame, uint32_t depth) const {
  const AbstractFrame captured{frame.locals, frame.stack.prefix(depth), frame.locks, depth, frame.lockCount};
  return make<FrameState>(scope_->method, scope_->caller, captured, static_cast<uint16_t>(scope_->bci));
}

// This is the parser's half of rule 2 in graph.h: an instruction starts again only if all that it has done so far may
// be done twice. Where that is so for a reason that no trait tells, the parser says allowRepeating(), and why.
FrameState* Parser::stateBefore() {
  assert(!build_.here().isPastEffect);
  if (scope_->stateBefore == nullptr) scope_->stateBefore = captureState(scope_->frame, scope_->depthBefore);
  return scope_->stateBefore;
}

FrameState* Parser::stateDuring() {
  if (scope_->stateDuring == nullptr) scope_->stateDuring = captureState(scope_->frame, scope_->frame.depth);
  return scope_->stateDuring;
}

void Parser::ensureResumePoint() {
  if (build_.here().resumePoint == nullptr) build_.checkpoint(stateBefore());
}

// Escape analysis can move an allocation only to where there is a state, and releases this checkpoint when it has run.
void Parser::offerResumePoint(const Node* loaded) {
  if (!graph_.allocates || !(loaded->isAllocation() || makesFailure(loaded)) || !flags::DoEscapeAnalysis ||
      !flags::PartialEscapeAnalysis || build_.here().block->frequency >= kSeldomUsed * loaded->block->frequency) {
    return;
  }
  ensureResumePoint();
  build_.here().resumePoint->add(Traits::kStays);
}

void Parser::speculate(const Comparison& comparison, Trap trap) {
  Comparison simple = build_.simplify(comparison);
  if (build_.decide(simple) == true) return;
  ensureResumePoint();
  build_.guard(simple, trap);
}

void Parser::deoptimize(Trap trap, bool mayBecomeGuard) {
  if (mayBecomeGuard && build_.exitByGuard(trap)) return;
  ensureResumePoint();
  build_.finish(build_.newExit(Op::kDeoptimize, trap));
}

void Parser::check(const Comparison& comparison, Reason reason, const void* thrower,
                   std::initializer_list<Node*> arguments) {
  Comparison simple = build_.simplify(comparison);
  std::optional<bool> outcome = build_.decide(simple);
  if (outcome == true) return;
  if (outcome == false) {  // it always throws
    askRuntime(thrower, Type::kVoid, arguments);
    return build_.markDoomed();
  }
  if (maySpeculate(reason)) return speculate(simple, reason);
  // It has failed here before, so the exception is thrown without leaving compiled code.
  Class* deferrable = deferrableExceptionOf(thrower);
  Path* failed = build_.forceBranch(!simple, deferrable != nullptr ? kCaughtFailures : kRarely);
  const Position passed = build_.here();
  build_.resume(*failed);
  if (deferrable != nullptr) {
    graph_.allocates = true;
    Node* site = addThrowSite(compilation_, stateBefore(), checkOf(thrower));
    Node* maker = newFailureMaker(graph_, deferrable, site, arguments);
    // The message needs only the object's class, and the object may die before the exception is made.
    if (Node*& subject = maker->inputs[1]; !subject->isConstant(0)) subject = build_.mirrorOf(build_.classOf(subject));
    throwException(appendSafepoint(maker, false));
  } else {
    askRuntime(thrower, Type::kVoid, arguments);
    build_.finish(Op::kUnreachable);
  }
  build_.resume(passed);
}

void Parser::checkNotNull(Node* object) {
  if (!build_.isNonNull(object)) check(!build_.isNull(object), Reason::kNull, addressOf(throwNullPointer), {});
}

Node* Parser::appendSafepoint(Node* node, bool resumesAfter) {
  node->state = resumesAfter ? stateDuring() : stateBefore();
  if (resumesAfter) node->flags |= Node::kResumesAfter;
  return build_.append(node);
}

Node* Parser::appendCall(Node* call, Type result, bool resumesAfter) {
  call->type = carrierOf(result);
  call->range = rangeOfType(isFloating(result) ? call->type : result);
  appendSafepoint(call, resumesAfter);
  // With no handler in reach, an exception simply unwinds the frame, and needs no edge.
  if (scope_->catches) {
    const Position from = build_.here();
    build_.finish(Op::kMayThrow);
    Path* returns = build_.newSuccessor(from, 1);
    throwException(build_.catchAfter(from));
    build_.resume(*returns);
  }
  return result != Type::kVoid ? build_.moveBits(computationalType(result), call) : nullptr;
}

Node* Parser::newRuntimeCall(const void* function, std::initializer_list<Node*> arguments) {
  Node* call = graph_.newNode(Op::kCall, Type::kVoid, arguments);
  call->callKind = CallKind::kRuntime;
  call->function = function;
  return call;
}

Node* Parser::askRuntime(const void* function, Type result, std::initializer_list<Node*> arguments) {
  Node* answer = appendCall(newRuntimeCall(function, arguments), result, false);
  build_.allowRepeating();  // linking and initialising happen once, however often they are asked for
  return answer;
}

}  // namespace tosca::jit
