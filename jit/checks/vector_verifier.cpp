// Runs a vector program in the abstract, with each register holding the step that wrote it last. The body runs twice,
// so that what one round spoils for the next is seen too.
#include "jit/checks/checks.h"
#include "jit/code/registers.h"
#include "jit/graph/vector_program.h"

namespace tosca::jit {

using Kind = VectorStep::Kind;

void verifyVectorRounds(const Node& node, FunctionRef<void(bool holds, const char* rule)> require) {
  const VectorProgram& program = *node.vectorProgram;
  const VectorStep* contents[kScratchVector - kFirstVector] = {};
  auto run = [&](const VectorStep* step) {
    require(program.lanes * step->width <= kLargestVectorBytes, "a step's lanes fit a register");
    for (const Lanes& operand : step->operands) {
      const VectorStep* source = operand.step;
      require(source == nullptr || source->isFolded || contents[source->reg] == source, "a step finds its operands");
    }
    if (step->kind == Kind::kInput) require(step->index < node.inputs.size(), "a scalar is an input of the node");
    if (step->kind == Kind::kLoad || step->kind == Kind::kStore) {
      require(step->index < program.pointerCount, "an access has a pointer");
    }
    if (step->kind == Kind::kCarry) require(step->operands[0].step->isInSetup, "what is carried keeps its register");
    if (step->hasResult() && !step->isFolded) contents[step->reg] = step;
  };
  for (const VectorStep* step : program.body) {
    if (step->isInSetup) run(step);
  }
  for (int round = 0; round < 2; round++) {
    bool hasChanged = false;
    for (const VectorStep* step : program.body) {
      require(!step->leaves() || !hasChanged, "rounds are given up before they have changed anything");
      hasChanged |= step->kind == Kind::kStore || step->kind == Kind::kCarry;
      if (!step->isInSetup) run(step);
    }
  }
  for (const VectorStep* step : program.finish) run(step);
  for (const VectorStep* result : program.results) require(contents[result->reg] == result, "a result lasts");
}

}  // namespace tosca::jit
