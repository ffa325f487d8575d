#include "jit/passes/cloning.h"

namespace tosca::jit {

namespace {

// Four copies save three polls and jumps in four. Eight would save little more, for twice the code.
constexpr uint32_t kUnrolledCopies = 4;
// A loop that makes fewer rounds hardly gets through its copies, and each has an exit of its own to mispredict.
constexpr float kLeastRoundsToUnroll = 16;
// Under stress, loops are unrolled up to this many times -XX:LoopUnrollLimit.
constexpr int64_t kStressedLimitFactor = 3;
// In nodes. Each path that decides the branch gets a copy of them all.
constexpr uint32_t kLongestTail = 4;

// Whether the block does next to nothing before it branches.
bool isShortTail(const Block& block) {
  const Node* branch = block.last();
  auto isHarmless = [&](const Node* node) { return node == branch || node->has(Traits::kPure | Traits::kMarker); };
  return flags::DuplicateTails && branch->op == Op::kBranch && !block.isLoopHeader() &&
         block.nodes.size() <= kLongestTail && std::ranges::all_of(block.nodes, isHarmless);
}

}  // namespace

uint32_t copiesToUnroll(Compilation& compilation, const Loop& loop) {
  if (flags::LoopUnrollLimit == 0) return 1;
  const bool isForced = compilation.stress.oneIn(2);
  if (loop.rounds() < kLeastRoundsToUnroll && !isForced) return 1;
  const int64_t limit = flags::LoopUnrollLimit * (isForced ? kStressedLimitFactor : 1);
  int64_t size = 0;
  for (const Block* block : loop.blocks) {
    if (block->loop != &loop) return 1;  // only innermost loops are unrolled
    for (const Node* node : block->nodes) {
      if (node->op == Op::kPoll || node->op == Op::kGoto || node->has(Traits::kMarker)) continue;
      size++;
      // Beside a call, an allocation or a locked instruction, the poll and the jump cost nothing.
      bool isSlow = node->has(Traits::kSafepoint) || node->op == Op::kLeafCall || node->op == Op::kAtomic;
      // But the copies may come to share a lock.
      if (node->op == Op::kLock && flags::CoarsenLocks && loop.isInvariant(node->inputs[0])) isSlow = false;
      if (size > limit || (isSlow && !isForced)) return 1;
    }
  }
  return kUnrolledCopies;
}

const Node* decidingPhiOf(const Block& block) {
  if (!isShortTail(block)) return nullptr;
  const Node* branch = block.last();
  const Node* phi = branch->inputs[0];
  return phi->op == Op::kPhi && phi->block == &block && branch->inputs[1]->isConstant() ? phi : nullptr;
}

bool repeatsBranch(const Block& block) {
  if (block.predecessors.size() != 2 || !isShortTail(block) || !block.dominator->last()->isLike(*block.last()))
    return false;
  // Sides that only compute may become conditional moves, which joining them would spoil.
  auto onlyComputes = [](const Node* node) {
    return node->has(Traits::kPure | Traits::kMarker) || node->op == Op::kGoto;
  };
  return !std::ranges::all_of(block.successors,
                              [&](const Block* side) { return std::ranges::all_of(side->nodes, onlyComputes); });
}

}  // namespace tosca::jit
