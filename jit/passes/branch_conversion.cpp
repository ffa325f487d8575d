// A branch that goes both ways often is often mispredicted. If both sides only compute a little and meet again, it is
// cheaper to compute both and choose with conditional moves.
//
//   Branch I1 < 0 to B1, B2
//   B2: I2 = Add I1, 1        becomes    I2 = Add I1, 1
//   B3: I3 = Phi I1, I2                  I3 = Select I1 < 0, I1, I2
#include "jit/passes/passes.h"

namespace tosca::jit {

namespace {

constexpr float kLeastShare = 0.2F;
constexpr uint32_t kMostNodes = 3;
constexpr uint32_t kMostSelects = 2;

bool isCheap(const Node* node) {
  // Nothing here depends on the branch, so it may run on both sides.
  return node->op == Op::kGoto ||
         (isArithmetic(node->op) && !isFloating(node->type) && !node->has(Traits::kNeedsProof));
}

void removePredecessor(Block* block, uint32_t index) {
  block->predecessors.removeAt(index);
  for (Node* phi : block->phis) {
    std::shift_left(phi->inputs.begin() + index, phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(phi->inputs.size() - 1);
  }
}

bool tryConverting(Graph& graph, Block* block) {
  Node* branch = block->last();
  if (branch->op != Op::kBranch || branch->test >= Test::kSubtype) return false;
  Block* yes = block->successors[0];
  Block* no = block->successors[1];
  if (yes->nodes.size() + no->nodes.size() > kMostNodes + 2 || !std::ranges::all_of(yes->nodes, isCheap) ||
      !std::ranges::all_of(no->nodes, isCheap) || yes->successors[0] != no->successors[0]) {
    return false;
  }
  Block* join = yes->successors[0];
  uint32_t fromYes = join->predecessors.indexOf(yes);
  uint32_t fromNo = join->predecessors.indexOf(no);
  uint32_t selects = 0;
  bool choosesConstants = true;
  for (const Node* phi : join->phis) {
    if (phi->inputs[fromYes] == phi->inputs[fromNo]) continue;
    if (isFloating(phi->type) || ++selects > kMostSelects) return false;
    choosesConstants &= phi->inputs[fromYes]->op == Op::kConstant && phi->inputs[fromNo]->op == Op::kConstant;
  }
  if (!choosesConstants && std::min(yes->frequency, no->frequency) < kLeastShare * block->frequency) return false;

  auto add = [&](Node* node) {
    node->block = block;
    block->nodes.add(node);
  };
  block->nodes.pop();
  Node* jump = yes->nodes.pop();
  no->nodes.pop();
  for (Block* side : {yes, no}) {
    for (Node* node : side->nodes) add(node);
    side->nodes.truncate(0);
  }
  for (Node* phi : join->phis) {
    if (phi->inputs[fromYes] == phi->inputs[fromNo]) continue;
    phi->inputs[fromYes] = graph.newSelect(branch->comparison(), phi->inputs[fromYes], phi->inputs[fromNo]);
    add(phi->inputs[fromYes]);
  }
  add(jump);
  block->successors = yes->successors;
  join->predecessors[fromYes] = block;
  removePredecessor(join, fromNo);
  return true;
}

}  // namespace

bool convertBranches(Compilation& compilation) {
  Graph& graph = compilation.graph;
  bool changed = false;
  for (uint32_t id = graph.blocks.size(); id-- > 0;) changed |= tryConverting(graph, graph.blocks[id]);
  if (!changed) return false;
  graph.blocks.removeIf([](const Block* block) { return block->nodes.empty(); });
  for (uint32_t id = 0; id < graph.blocks.size(); id++) graph.blocks[id]->id = id;
  return true;
}

}  // namespace tosca::jit
