// Exceptions that are thrown in the compilation, or come out of its calls, and the handlers that they may reach.
#include "jit/code/deferred_exceptions.h"
#include "jit/frontend/parser.h"
#include "runtime/base/log.h"
#include "runtime/exceptions/catch_types.h"
#include "runtime/interfaces/debugger.h"
#include "runtime/objects/known.h"

namespace tosca::jit {

namespace {

// A leaf function, whose answer fills its register.
uint64_t matchInLeaf(Object* exception, ClassVersion* from, uint32_t catchTypeIndex) {
  return static_cast<uint64_t>(matchByName(classOf(exception), from, catchTypeIndex));
}

// A debugger must hear of each exception, and may ask for one in another thread's frame.
bool mayDeferExceptions() { return flags::DeferExceptions && debugger == nullptr; }

}  // namespace

bool Parser::isPruned(uint32_t handler) {
  const Scope& scope = *scope_;
  if (scope.profile != nullptr && scope.profile->handlersEntered[handler]) return false;
  return compilation_.maySpeculate(scope.record, scope.code.handlers[handler].handler, Reason::kUnreached);
}

// A throw may become a mere jump, which a debugger would not hear of. So while one listens, the interpreter throws.
void Parser::exitIfExceptionsAreWanted() {
  Node* flag = graph_.constant(Type::kLong, reinterpret_cast<int64_t>(&debugger->wantsExceptions));
  Node* isWanted = build_.load(flag, nullptr, {kAnywhere, 0, Type::kInt}, Node::kUnique);
  Trap trap = trapHere(Reason::kUnreached);
  trap.isExpected = true;
  speculate({isWanted, Condition::kEqual, build_.intConstant(0)}, trap);
}

// One that nothing here catches is sure to be needed. Only the unwinder writes the log.
Class* Parser::deferrableExceptionOf(const void* thrower) const {
  if (!scope_->catches || !mayDeferExceptions() || isLogging(Log::kExceptions)) return nullptr;
  const operations::Check check = checkOf(thrower);
  return check != operations::Check::kNone ? operations::exceptionClassOf(check) : nullptr;
}

bool Parser::fillInStackTrace(Node* throwable) {
  if (throwable->op != Op::kNew || !mayDeferExceptions()) return false;
  Node* site = addThrowSite(compilation_, stateBefore(), operations::Check::kNone);
  appendSafepoint(newTraceFiller(graph_, throwable, site), false);
  return true;
}

void Parser::throwException(Node* exception) {
  build_.forgetResumePoint();
  const AbstractFrame& frame = scope_->frame;
  Path* path = build_.suspend(scope_->thrown, exception);
  path->frame = {frame.locals, {}, frame.locks, 0, frame.lockCount};  // throwing empties the stack
}

// The same handlers cover all of a block, so its exceptions go through one series of tests. But one whose class is
// known needs no tests, and by itself it may need no object either.
void Parser::searchHandlers() {
  Path* unknown = nullptr;
  while (scope_->thrown != nullptr) {
    Path* path = takePath(scope_->thrown);
    if (path->value->is(Node::kExact)) {
      searchHandlersFor(path);
    } else {
      addPath(unknown, path, path->value);
    }
  }
  if (unknown != nullptr) searchHandlersFor(unknown);
}

void Parser::searchHandlersFor(Path* paths) {
  Scope& scope = *scope_;
  Node* exception = mergeFrames(paths);
  uint32_t start = scope.block().start;
  beginInstruction(start);
  build_.forbidRepeating();  // the frame is not the one that the block started with
  for (uint32_t handler = 0; handler < scope.code.handlers.size() && build_.isAlive(); handler++) {
    const classfile::ExceptionHandler& entry = scope.code.handlers[handler];
    Path* caught = entry.covers(start) ? branchToHandler(exception, handler) : nullptr;
    if (caught == nullptr) continue;
    const Position passed = build_.here();
    build_.resume(*caught);
    if (isPruned(handler)) {
      rethrowInInterpreter(exception, scope.record.trapAt(entry.handler, Reason::kUnreached));
    } else {
      push(exception);
      jumpTo(entry.handler);
      pop();  // the next handler's test goes on with this frame
    }
    build_.resume(passed);
  }
  if (!build_.isAlive()) return;

  releaseMethodLock();
  if (scope.isInlined()) {
    build_.suspend(scope.endings.thrown, exception);
  } else {
    build_.finish(graph_.newNode(Op::kThrow, Type::kVoid, {exception}));
  }
}

Path* Parser::branchToHandler(Node* exception, uint32_t handler) {
  Scope& scope = *scope_;
  const classfile::ExceptionHandler& entry = scope.code.handlers[handler];
  const float probability = isPruned(handler) ? kRarely : kEitherWay;
  Class* type = entry.catchTypeIndex == 0 ? core.object : peekClass(scope.method->version, entry.catchTypeIndex);
  if (type != nullptr) return build_.branchOff(build_.isInstance(exception, type), probability);

  // The interpreter resolves a handler's class only if its name does not tell, so that may never happen.
  if (exception->is(Node::kExact) && exception->knownClass->isSubtypeOf(core.throwable)) {
    const CatchMatch known = matchByName(exception->knownClass, scope.method->version, entry.catchTypeIndex);
    Path* none = nullptr;
    if (known != CatchMatch::kUndecided) return known == CatchMatch::kYes ? build_.suspend(none) : nullptr;
  }
  Node* arguments[] = {exception, build_.intConstant(lowAddress(scope.method->version)),
                       build_.intConstant(entry.catchTypeIndex)};
  Node* match = appendLeafCall(addressOf(matchInLeaf), Type::kInt, arguments).value;
  auto matchIs = [&](CatchMatch wanted) {
    return Comparison{match, Condition::kEqual, build_.intConstant(static_cast<int32_t>(wanted))};
  };
  Path* undecided = build_.forceBranch(matchIs(CatchMatch::kUndecided), kRarely);
  const Position decided = build_.here();
  build_.resume(*undecided);
  rethrowInInterpreter(exception, scope.record.unavoidableTrapAt(entry.handler, Reason::kUnresolved));
  build_.resume(decided);
  return build_.forceBranch(matchIs(CatchMatch::kYes), probability);
}

void Parser::rethrowInInterpreter(Node* exception, Trap trap) {
  const Scope& scope = *scope_;
  // The state names the block's start, where only what the handlers read is sure to have the type that it has now.
  AbstractFrame frame = scope.frame;
  scope.frame.locals.forEach([&](uint32_t local, Node* /*value*/) {
    auto reads = [&](const classfile::ExceptionHandler& entry) {
      return entry.covers(scope.bci) && scope.flow.isLive(scope.flow.positionAt(entry.handler), local);
    };
    if (std::ranges::none_of(scope.code.handlers, reads)) frame.locals.set(local, nullptr);
  });
  frame.stack.set(0, exception);
  build_.checkpoint(captureState(frame, 1));
  Node* exit = build_.newExit(Op::kDeoptimize, trap);
  exit->flags = Node::kRethrows;
  build_.finish(exit);
}

}  // namespace tosca::jit
