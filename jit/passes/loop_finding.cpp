// Which blocks form loops, and which are cold.
#include "jit/passes/passes.h"

namespace tosca::jit {

// A loop is what reaches one of its back edges without passing its header. Going backwards finds inner loops first.
void findLoops(Graph& graph) {
  graph.loops = {};
  for (Block* block : graph.blocks) block->loop = nullptr;
  List<Block*> work;
  for (uint32_t id = graph.blocks.size(); id-- > 0;) {
    Block* header = graph.blocks[id];
    if (header->predecessors.size() < 2 || header->predecessors.back()->id < id) continue;
    Loop* loop = header->loop = make<Loop>(header);
    loop->index = graph.loops.size();
    graph.loops.add(loop);
    for (uint32_t i = 1; i < header->predecessors.size(); i++) work.add(header->predecessors[i]);
    while (!work.empty()) {
      Block* block = work.pop();
      if (block->loop == nullptr) {
        block->loop = loop;
        for (Block* predecessor : block->predecessors) work.add(predecessor);
        continue;
      }
      Loop* inner = block->loop;
      while (inner->parent != nullptr) inner = inner->parent;
      if (inner == loop) continue;
      inner->parent = loop;
      work.add(inner->preheader());
    }
  }

  // Cold code runs much less often than the loop or the method that it is in.
  constexpr float kColdShare = 0.01F;
  for (Block* block : graph.blocks) {
    for (Loop* loop = block->loop; loop != nullptr; loop = loop->parent) loop->blocks.add(block);
    const Block* entry = block->loop != nullptr ? block->loop->header : graph.blocks[0];
    block->isCold = block->isLoopHeader() ? block->predecessors[0]->isCold && block->frequency < 1
                                          : entry->isCold || block->frequency < kColdShare * entry->frequency;
  }
}

}  // namespace tosca::jit
