#include "jit/backend/block_order.h"

#include "runtime/base/flags.h"

namespace tosca::jit {

namespace {

// A block where paths meet waits until all its busy predecessors are placed, so that none of them has to jump back to
// it. But if one brings this share of its runs, it is worth more that that one falls through.
constexpr float kShareToFallThrough = 0.8F;

// Blocks that run less often than this, for each round of their loop or entry to the method, come after its others.
// That keeps what runs most in few cache lines.
constexpr float kBusyShare = 0.15F;

// A trace is a run of blocks, each of which falls through to the next.
class BlockOrderer {
 public:
  explicit BlockOrderer(const Graph& graph) : graph_(graph), isPlaced_(makeBitSpan(graph.blocks.size())) {}

  List<Block*> run() {
    order_.reserve(graph_.blocks.size());
    placeHot(graph_.blocks, nullptr);
    for (Block* seed : graph_.blocks) placeTrace(seed, nullptr, /*isCold=*/true);
    return order_;
  }

 private:
  void placeHot(const List<Block*>& blocks, const Loop* loop) {
    for (const bool onlyBusy : {true, false}) {
      for (Block* seed : blocks) {
        if (!seed->isCold && isStepOf(loop, seed) && (!onlyBusy || isBusy(seed, loop))) {
          placeTrace(seed, loop, /*isCold=*/false);
        }
      }
    }
  }

  static bool isStepOf(const Loop* loop, const Block* block) {
    return block->loop == loop || (block->isLoopHeader() && block->loop->parent == loop);
  }

  bool isBusy(const Block* block, const Loop* loop) const {
    return !block->isCold &&
           block->frequency >= kBusyShare * (loop != nullptr ? loop->header : graph_.blocks[0])->frequency;
  }

  // Stays in `loop`, in which an inner loop is one step.
  void placeTrace(Block* block, const Loop* loop, bool isCold) {
    while (block != nullptr && !isPlaced_.contains(block->id)) {
      if (!isCold && block->loop != loop) {
        block = placeLoop(block->loop);
      } else {
        isPlaced_.add(block->id);
        order_.add(block);
      }
      block = likeliestAfter(block, loop, isCold);
    }
  }

  // Returns its last block.
  Block* placeLoop(const Loop* loop) {
    uint32_t first = order_.size();
    placeHot(loop->blocks, loop);
    rotate(loop, first);
    return order_.back();
  }

  // With the test at the bottom, a round takes one jump and not two. The loop's blocks are placed from `first` on.
  void rotate(const Loop* loop, uint32_t first) {
    auto goesBack = [&](const Block* block) { return block->successors.contains(loop->header); };
    auto exits = [&](const Block* block) {
      auto isOutside = [&](const Block* next) {
        return !loop->contains(next) && (!next->isCold || block == loop->header);
      };
      return block->last()->op == Op::kBranch && block->loop == loop &&
             std::ranges::any_of(block->successors, isOutside);
    };
    Block** header = &order_[first];
    Block** latch = std::find_if(header + 1, order_.end(), goesBack);
    if (latch == order_.end()) return;
    Block** test = std::find_if(header, latch, exits);
    if (test != latch) std::rotate(header, test + 1, latch + 1);
  }

  Block* likeliestAfter(const Block* block, const Loop* loop, bool isCold) const {
    Block* best = nullptr;
    for (Block* next : block->successors) {
      if (isPlaced_.contains(next->id) || (best != nullptr && best->frequency >= next->frequency)) continue;
      auto isAwaited = [&](const Block* from) {
        return from->id < next->id && isBusy(from, loop) && !isPlaced_.contains(from->id);
      };
      bool isReady = block->frequency >= kShareToFallThrough * next->frequency ||
                     std::ranges::none_of(next->predecessors, isAwaited);
      if (isCold || (!next->isCold && isStepOf(loop, next) && isReady)) best = next;
    }
    return best;
  }

  const Graph& graph_;
  BitSpan isPlaced_;
  List<Block*> order_;
};

}  // namespace

List<Block*> orderBlocks(const Graph& graph) {
  return flags::BlockLayoutByFrequency ? BlockOrderer(graph).run() : graph.blocks;
}

}  // namespace tosca::jit
