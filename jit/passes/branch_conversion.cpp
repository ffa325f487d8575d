// If-conversion. A branch that goes both ways often is often mispredicted. If both sides only compute a little and meet
// again, it is cheaper to compute both and choose with conditional moves. Both sides then always run, so they may have
// only nodes that cannot fail and have no effect. So if both end by storing to one place, that store first moves to
// where they meet.
//
//   Branch I1 < 0 to B1, B2
//   B2: I2 = Add I1, 1        becomes    I2 = Add I1, 1
//   B3: I3 = Phi I1, I2                  I3 = Select I1 < 0, I1, I2
#include "jit/passes/passes.h"

namespace tosca::jit {

namespace {

// A branch whose rarer side has less than this share is predicted well, and then costs less than a conditional move,
// which has to wait for the comparison.
constexpr float kLeastShare = 0.2F;
// The work that may be wasted, on both sides together, and the moves that may be added. More would cost as much as the
// mispredictions.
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

// The last node before the jump, if that is a plain store to an element.
Node* lastStoreOf(const Block* block) {
  Node* node = block->nodes.size() > 1 ? block->nodes[block->nodes.size() - 2] : nullptr;
  return node != nullptr && node->op == Op::kStore && isElement(node->access.aliasClass) ? node : nullptr;
}

// The address is the same on every way, so what it is made of dominates the join.
bool joinStores(Graph& graph, Block* join) {
  if (join->predecessors.size() < 2 || join->isLoopHeader()) return false;
  Node* store = lastStoreOf(join->predecessors[0]);
  if (store == nullptr || store->access.type == Type::kReference) return false;  // null would get a write barrier
  auto addressOf = [](const Node* each) { return each->inputs.first(each->inputs.size() - 1); };
  for (const Block* from : join->predecessors) {
    const Node* other = lastStoreOf(from);
    if (other == nullptr || other->access != store->access || !std::ranges::equal(addressOf(other), addressOf(store))) {
      return false;
    }
  }
  Node* value = graph.addPhi(join, store->storedValue()->type);
  for (uint32_t edge = 0; edge < value->inputs.size(); edge++) {
    Block* from = join->predecessors[edge];
    value->inputs[edge] = lastStoreOf(from)->storedValue();
    from->nodes.removeAt(from->nodes.size() - 2);
  }
  store->inputs.back() = value;
  store->block = join;
  join->nodes.insertFirst(store);
  return true;
}

// Whether the block ends in a branch whose two sides are short and cheap, and lead to one block.
bool endsInDiamond(const Block* block) {
  const Node* branch = block->last();
  if (branch->op != Op::kBranch || branch->test >= Test::kSubtype) return false;
  const Block* yes = block->successors[0];
  const Block* no = block->successors[1];
  constexpr uint32_t kGotos = 2;
  return yes->nodes.size() + no->nodes.size() <= kMostNodes + kGotos && std::ranges::all_of(yes->nodes, isCheap) &&
         std::ranges::all_of(no->nodes, isCheap) && yes->successors[0] == no->successors[0];
}

bool isWorthConverting(const Block* block) {
  Block* yes = block->successors[0];
  Block* no = block->successors[1];
  const Block* join = yes->successors[0];
  const uint32_t fromYes = join->predecessors.indexOf(yes);
  const uint32_t fromNo = join->predecessors.indexOf(no);
  uint32_t selects = 0;
  bool choosesConstants = true;  // which waits for nothing but the comparison, so it pays at any share
  for (const Node* phi : join->phis) {
    if (phi->inputs[fromYes] == phi->inputs[fromNo]) continue;
    selects++;
    if (isFloating(phi->type) || selects > kMostSelects) return false;  // cmov takes only integer registers
    choosesConstants &= phi->inputs[fromYes]->op == Op::kConstant && phi->inputs[fromNo]->op == Op::kConstant;
  }
  return choosesConstants || std::min(yes->frequency, no->frequency) >= kLeastShare * block->frequency;
}

// The block takes over the nodes of both sides, which are left empty.
void convert(Graph& graph, Block* block) {
  Block* yes = block->successors[0];
  Block* no = block->successors[1];
  Block* join = yes->successors[0];
  const uint32_t fromYes = join->predecessors.indexOf(yes);
  const uint32_t fromNo = join->predecessors.indexOf(no);
  auto add = [&](Node* node) {
    node->block = block;
    block->nodes.add(node);
  };
  const Node* branch = block->nodes.pop();
  Node* jump = yes->nodes.pop();
  no->nodes.pop();
  for (Block* side : {yes, no}) {
    for (Node* node : side->nodes) add(node);
    side->nodes.truncate(0);
  }
  for (Node* phi : join->phis) {
    if (phi->inputs[fromYes] == phi->inputs[fromNo]) continue;
    phi->inputs[fromYes] = graph.newSelect(branch->comparison(), phi->inputs[fromYes], phi->inputs[fromNo]);
    phi->inputs[fromYes]->origin = branch->origin;
    add(phi->inputs[fromYes]);
  }
  add(jump);
  block->successors = yes->successors;
  join->predecessors[fromYes] = block;
  removePredecessor(join, fromNo);
}

}  // namespace

bool convertBranches(Compilation& compilation) {
  Graph& graph = compilation.graph;
  bool changed = false;
  for (Block* block : graph.blocks) {
    while (joinStores(graph, block)) changed = true;
  }
  // Backwards, so that a block's sides have had their turn before they are emptied.
  for (uint32_t id = graph.blocks.size(); id-- > 0;) {
    Block* block = graph.blocks[id];
    if (!endsInDiamond(block) || !isWorthConverting(block)) continue;
    convert(graph, block);
    changed = true;
  }
  if (!changed) return false;
  graph.blocks.removeIf([](const Block* block) { return block->nodes.empty(); });
  for (uint32_t id = 0; id < graph.blocks.size(); id++) graph.blocks[id]->id = id;
  return true;
}

}  // namespace tosca::jit
