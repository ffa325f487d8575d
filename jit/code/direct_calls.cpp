#include "jit/code/direct_calls.h"

#include <unordered_set>

#include "interp/adapters/adapters.h"
#include "jit/code/compiled_code.h"
#include "jit/code/patching.h"

namespace tosca::jit {

namespace {

void aim(const CompilerRecord::Caller& call, const CompilerRecord& callee) {
  redirectCall(call.code->begin + call.returnOffset, lowAddress(callee.method->state.compiledEntry.load()));
}

}  // namespace

void linkDirectCalls(CompiledCode& caller) {
  for (const DirectCall& call : caller.directCalls) {
    CompilerRecord& callee = CompilerRecord::existing(call.callee);
    if (interp::useJniStub(callee.method)) redirectCallers(callee.method);
    callee.callers.push_back({&caller, call.returnOffset});
    aim(callee.callers.back(), callee);
  }
}

void redirectCallers(const Method* method) {
  const CompilerRecord* callee = method->original()->state.compiler;
  if (callee == nullptr) return;
  for (const CompilerRecord::Caller& call : callee->callers) aim(call, *callee);
}

// Each callee's list is swept once, however many of its callers go.
void unlinkDirectCalls(std::span<CompiledCode* const> callers) {
  auto isGoing = [&](const CompilerRecord::Caller& call) { return std::ranges::binary_search(callers, call.code); };
  std::unordered_set<const Method*> swept;
  for (const CompiledCode* caller : callers) {
    for (const DirectCall& call : caller->directCalls) {
      const bool isFirstTime = swept.insert(call.callee).second;
      if (isFirstTime) std::erase_if(CompilerRecord::existing(call.callee).callers, isGoing);
    }
  }
}

}  // namespace tosca::jit
