#include "jit/backend/top_guesses.h"

#include "runtime/base/flags.h"

namespace tosca::jit {

namespace {

bool usesTopRegister(const Plan& plan, const Node* node) {
  const NodePlan& step = plan.of(node);
  return (node->type != Type::kVoid && step.result == kTopRegister) ||
         std::ranges::count(step.moves, kTopRegister, &Move::to) != 0;
}

}  // namespace

TopGuesses::TopGuesses(const Compilation& compilation, const Plan& plan)
    : keepsTop_(makeArray<bool>(plan.graph.loops.size())) {
  if (!flags::GuessBufferTop || !plan.graph.allocates) return;
  std::fill_n(keepsTop_, plan.graph.loops.size(), true);
  bool recurs = false;
  bool isLostOtherwise = false;
  for (const Block* block : plan.graph.blocks) {
    if (block->isCold) continue;
    for (const Node* node : block->nodes) {
      if (node->op != Op::kCall && !usesTopRegister(plan, node)) continue;
      const bool isRecursion = node->op == Op::kCall && node->callKind == CallKind::kDirect &&
                               node->method == compilation.method()->original();
      (isRecursion ? recurs : isLostOtherwise) = true;
      for (const Loop* loop = block->loop; loop != nullptr; loop = loop->parent) keepsTop_[loop->index] = false;
    }
  }
  areMadeEverywhere_ = (recurs && !isLostOtherwise) || Stress::isOn();
}

}  // namespace tosca::jit
