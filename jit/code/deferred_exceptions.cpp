#include "jit/code/deferred_exceptions.h"

#include "jit/code/compiled_code.h"
#include "jit/code/runtime_calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/throwables.h"
#include "runtime/exceptions/tracing.h"
#include "runtime/memory/allocation.h"
#include "runtime/operations/operations.h"

namespace tosca::jit {

using operations::Check;

namespace {

const CompiledCode& topCodeOf(const JavaWalker& frames) { return *static_cast<CompiledCode*>(frames.frame().code); }

Object* makeFailure(Thread* thread, int32_t site, Object* subject, int32_t first, int32_t second) {
  const Handle<> checked(thread, subject);
  const Check check = topCodeOf(JavaWalker(thread)).throwSites[site - 1].check;
  const Handle<> exception(thread, allocateInstance(thread, operations::exceptionClassOf(check)));
  if (exception == nullptr || !completeThrowable(thread, exception, site, {checked, first, second})) {
    retryInInterpreter(thread);
  }
  return exception;
}

void fillTrace(Thread* thread, Object* throwable, int32_t site) {
  if (!completeThrowable(thread, throwable, site, {})) retryInInterpreter(thread);
}

Node* newCall(Graph& graph, const void* function, Type type, std::initializer_list<Node*> inputs) {
  Node* call = graph.newNode(Op::kCall, type, inputs);
  call->callKind = CallKind::kRuntime;
  call->function = function;
  call->traits = Traits::kSafepoint;
  return call;
}

template <typename Function>
const void* address(Function* function) {
  return reinterpret_cast<const void*>(function);
}

}  // namespace

Check checkOf(const void* thrower) {
  if (thrower == address(throwNullPointer)) return Check::kNull;
  if (thrower == address(operations::throwDivisionByZero)) return Check::kDivisor;
  if (thrower == address(operations::throwIndexOutOfBounds)) return Check::kIndex;
  if (thrower == address(operations::throwClassCast)) return Check::kCast;
  return thrower == address(operations::throwArrayStore) ? Check::kStore : Check::kNone;
}

Node* addThrowSite(Compilation& compilation, const FrameState* state, Check check) {
  ThrowSite& site = compilation.throwSites.emplace_back();
  site.check = check;
  for (; state != nullptr; state = state->caller) site.frames.push_back({lowAddress(state->method), state->bci, 0});
  return compilation.graph.intConstant(static_cast<int32_t>(compilation.throwSites.size()));
}

Node* newFailureMaker(Graph& graph, Class* type, Node* site, std::initializer_list<Node*> arguments) {
  Node* zero = graph.intConstant(0);
  Node* call = newCall(graph, address(makeFailure), Type::kReference, {site, graph.null(), zero, zero});
  size_t number = 2;
  for (Node* argument : arguments) call->inputs[argument->type == Type::kReference ? 1 : number++] = argument;
  call->knownClass = type;
  call->flags = Node::kOfKnownClass;
  return call;
}

Node* newTraceFiller(Graph& graph, Node* throwable, Node* site) {
  Node* call = newCall(graph, address(fillTrace), Type::kVoid, {throwable, site});
  call->add(Traits::kStays | Traits::kOrders);  // a second time, it would write the same
  return call;
}

bool makesFailure(const Node* node) { return node->op == Op::kCall && node->function == address(makeFailure); }
bool fillsTrace(const Node* node) { return node->op == Op::kCall && node->function == address(fillTrace); }

bool completeThrowable(Thread* thread, Object* throwable, int32_t site, const operations::CheckedValues& values) {
  if (site == 0) return true;
  JavaWalker callers = framesOfTrace(thread);
  const auto& [check, own] = topCodeOf(callers).throwSites[site - 1];
  do {
    callers.next();
  } while (!callers.done() && callers.cursor() != 0);

  const TracedFrames frames(callers, own);
  const Handle<> completed(thread, throwable);
  if (check == Check::kNone) {
    fillInStackTrace(thread, completed, frames);
  } else if (!operations::describeFailure(thread, completed, check, values, frames)) {
    return false;
  }
  return !flags::StackTraceInThrowable || throwables::backtrace(completed) != nullptr;
}

}  // namespace tosca::jit
