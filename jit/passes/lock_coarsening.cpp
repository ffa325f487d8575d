// Keeps a monitor from one critical section to the next, if next to nothing lies between them. That saves a locked
// instruction, which takes longer than most such sections do. An unrolled loop thus locks once for all its copies.
//
//   B1: Unlock L1                     B1: Branch I2 < I3, B2, B3
//       Branch I2 < I3, B2, B3        B2:
//   B2: Lock L1             becomes   B3: Unlock L1
//   B3:
//
// The memory model lets any access move into a critical section. The invariant: nothing that moves into one can exit or
// stop, so every frame state that is used still has the locks that the thread holds. A loop polls, and so lets go of
// the monitor in each round.
#include "jit/passes/passes.h"

namespace tosca::jit {

namespace {

// In nodes with machine code. Other threads must wait for these too.
constexpr uint32_t kLongestGap = 12;

const Node* lockedBy(const Node* node) {
  const Node* object = node->inputs[0];
  while (object->isNarrowing()) object = object->inputs[0];
  return object;
}

bool mayRunUnderLock(const Node* node) {
  const bool isSimple = node->op == Op::kLoad || node->op == Op::kStore || node->op == Op::kBranch;
  return node->faultGuard == nullptr && (isSimple || node->op == Op::kGoto || node->has(Traits::kPure));
}

// Follows the likeliest path from a block's node, as far as no other joins it. If that leads straight to a lock of the
// same object, it removes the lock, and has each path that leaves earlier do the unlocking.
bool joinWithNextSection(Graph& graph, Block* block, uint32_t index) {
  const Node* unlock = block->nodes[index];
  List<Block*> exits;
  for (uint32_t gap = 0; gap <= kLongestGap;) {
    if (++index == block->nodes.size()) {
      const List<Block*>& sides = block->successors;
      const bool takesSecond = sides.back()->frequency > sides[0]->frequency;
      if (sides.size() == 2) exits.add(sides[takesSecond ? 0 : 1]);
      block = sides[takesSecond ? 1 : 0];
      index = 0;
      if (block->predecessors.size() != 1) return false;
    }
    const Node* node = block->nodes[index];
    if (node->op == Op::kLock && lockedBy(node) == lockedBy(unlock)) {
      block->nodes.removeAt(index);
      for (Block* exit : exits) {
        Node* late = graph.newNode(Op::kUnlock, Type::kVoid, unlock->inputs);
        late->traits = Traits::kStays;  // the states before it already lack the lock, so none of them repeats it
        late->origin = unlock->origin;
        late->block = exit;
        exit->nodes.insertFirst(late);
      }
      return true;
    }
    if (node->has(Traits::kMarker)) continue;
    if (!mayRunUnderLock(node)) return false;
    gap++;
  }
  return false;
}

}  // namespace

bool coarsenLocks(Compilation& compilation) {
  bool hasChanged = false;
  for (Block* block : compilation.graph.blocks) {
    for (uint32_t index = 0; index < block->nodes.size();) {
      if (block->nodes[index]->op == Op::kUnlock && joinWithNextSection(compilation.graph, block, index)) {
        block->nodes.removeAt(index);
        hasChanged = true;
      } else {
        index++;
      }
    }
  }
  return hasChanged;
}

}  // namespace tosca::jit
