#include "jit/passes/preheader.h"

#include "jit/passes/passes.h"

namespace tosca::jit {

void Preheader::open(Loop& loop) {
  loop_ = &loop;
  Block* block = loop.preheader();
  entry_ = *std::ranges::find(block->nodes, Op::kLoopEntry, &Node::op);
  record_ = &MethodRecord::of(entry_->trap.method);
  jump_ = block->nodes.pop();
  resume({block});
}

void Preheader::close() { loop_->preheader()->nodes.add(jump_); }

bool Preheader::isFrequent(const Block* block) const {
  constexpr float kLeastShare = 0.2F;
  return block->loop == loop_ && block->frequency >= kLeastShare * loop_->header->frequency;
}

bool optimizeLoops(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  if (!graph.loops.empty()) {
    // Inner loops come first, so what leaves one may leave the next.
    Preheader preheader(compilation);
    for (Loop* loop : graph.loops) {
      preheader.open(*loop);
      if (flags::HoistLoopInvariants) hoistInvariants(preheader);
      if (flags::RangeCheckElimination) removeRangeChecks(preheader);
      preheader.close();
    }
  }
  // The states of the entries would keep values alive that nothing else needs.
  bool hadEntries = false;
  for (Block* block : graph.blocks) {
    if (block->last()->op != Op::kGoto) continue;
    uint32_t before = block->nodes.size();
    block->nodes.removeIf([](const Node* node) { return node->op == Op::kLoopEntry; });
    hadEntries |= block->nodes.size() != before;
  }
  return hadEntries;
}

}  // namespace tosca::jit
