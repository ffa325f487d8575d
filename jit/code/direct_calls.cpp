#include "jit/code/direct_calls.h"

#include <unordered_set>

#include "jit/code/compiled_code.h"
#include "jit/code/patching.h"

namespace tosca::jit {

namespace {

void aim(const MethodRecord::Caller& call, const MethodRecord& callee) {
  redirectCall(call.code->begin + call.returnOffset, lowAddress(callee.method->compiledEntry.load()));
}

}  // namespace

void linkDirectCalls(CompiledCode& caller) {
  for (const DirectCall& call : caller.directCalls) {
    MethodRecord& callee = MethodRecord::existing(call.callee);
    aim(callee.callers.emplace_back(MethodRecord::Caller{&caller, call.returnOffset}), callee);
  }
}

void redirectCallers(const MethodRecord& callee) {
  for (const MethodRecord::Caller& call : callee.callers) aim(call, callee);
}

// Each callee's list is swept once, however many of its callers go.
void unlinkDirectCalls(std::span<CompiledCode* const> callers) {
  auto isGoing = [&](const MethodRecord::Caller& call) { return std::ranges::binary_search(callers, call.code); };
  std::unordered_set<const Method*> swept;
  for (const CompiledCode* caller : callers) {
    for (const DirectCall& call : caller->directCalls) {
      if (swept.insert(call.callee).second) std::erase_if(MethodRecord::existing(call.callee).callers, isGoing);
    }
  }
}

}  // namespace tosca::jit
