#include "jit/passes/preheader.h"

#include <numeric>

namespace tosca::jit {

void Preheader::open(Loop& loop) {
  loop_ = &loop;
  Block* block = loop.preheader();
  entry_ = loop.entry();
  origin = entry_->origin;
  record_ = &CompilerRecord::of(entry_->state->method);
  jump_ = block->nodes.pop();
  resume({.block = block, .resumePoint = entry_});
  learnTestsAbove();

  // A block runs in every round if it dominates all the back edges.
  const List<Block*>& edges = loop.header->predecessors;
  Block* last = std::accumulate(edges.begin() + 1, edges.end(), edges.back(), commonDominator);
  for (const Block* each = last; each != block; each = each->dominator) everyRoundOf_[each->id] = &loop;
}

void Preheader::close() { loop_->preheader()->nodes.add(jump_); }

// The nearest ones often make a guard needless, such as the test that the loop runs at all.
void Preheader::learnTestsAbove() {
  constexpr int kMostBlocks = 8;  // which keeps the time linear
  forgetFacts();                  // hoisting may have removed their witnesses
  const Block* block = loop_->preheader();
  for (int count = 0; count < kMostBlocks && block != nullptr; count++, block = block->dominator) {
    for (Node* node : block->nodes) {
      if (node->op == Op::kGuard) learnTest(node, true);
    }
    const Block* from = block->predecessors.size() == 1 ? block->predecessors[0] : nullptr;
    if (from != nullptr && from->last()->op == Op::kBranch) learnTest(from->last(), from->successors[0] == block);
  }
}

void Preheader::learnTest(Node* test, bool holds) {
  for (Node*& input : test->inputs) input = resolve(input);
  learn(holds ? test->comparison() : !test->comparison(), test);
}

void Preheader::adopt(Node* node) {
  node->block = loop_->preheader();
  node->block->nodes.add(node);
  if (node->op != Op::kGuard) return;
  node->resumePoint = entry_;
  learnTest(node, true);
  resume(here());  // an earlier anchor does not stand for it
}

bool Preheader::isFrequent(const Block* block) const {
  // What moves runs whether or not its block would have, and then takes a register for the whole loop.
  constexpr float kLeastShare = 0.2F;
  return block->loop == loop_ && block->frequency >= kLeastShare * loop_->header->frequency;
}

}  // namespace tosca::jit
