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
  const Node* branch = block.last();
  if (!flags::DuplicateTails || branch->op != Op::kBranch || block.isLoopHeader() ||
      block.nodes.size() > kLongestTail) {
    return nullptr;
  }
  auto isHarmless = [&](const Node* node) { return node == branch || node->has(Traits::kPure | Traits::kMarker); };
  const Node* phi = branch->inputs[0];
  bool decides = phi->op == Op::kPhi && phi->block == &block && branch->inputs[1]->isConstant();
  return decides && std::ranges::all_of(block.nodes, isHarmless) ? phi : nullptr;
}

}  // namespace tosca::jit
