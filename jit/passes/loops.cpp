#include "jit/passes/loops.h"

#include "jit/passes/passes.h"

namespace tosca::jit {

bool optimizeLoops(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  if (graph.loops.empty()) return false;
  // Inner loops come first, so what leaves one may leave the next.
  Preheader preheader(compilation);
  for (Loop* loop : graph.loops) {
    preheader.open(*loop);
    if (flags::HoistLoopInvariants) hoistInvariants(preheader);
    if (flags::CarryFieldsInLoops) carryFields(preheader);
    if (flags::RangeCheckElimination) removeRangeChecks(preheader);
    preheader.close();
  }
  return true;
}

}  // namespace tosca::jit
