// Fits the graph to x86, in one walk: a null check or a load becomes part of the instruction that follows it, and a new
// object is spared the stores and write barriers that it does not need.
//
//   #2 = Guard R1 != null
//   I3 = Load R1 .x after #2      becomes      I4 = Add I0, R1 .x (fault: null)
//   I4 = Add I0, I3
//
// Nodes only move down, and never past an effect or a safepoint. No pass moves anything afterwards.
#include <optional>

#include "gc/barrier.h"
#include "gc/heap.h"
#include "jit/passes/passes.h"
#include "runtime/base/flags.h"

namespace tosca::jit {

namespace {

bool isNullCheck(const Node* node) {
  return node->op == Op::kGuard && node->test == Test::kInteger && node->condition == Condition::kNotEqual &&
         node->inputs[0]->type == Type::kReference && node->inputs[1]->isConstant(0);
}

// An access near address zero faults, so the first use of the object can be its null check. The check then moves down
// to the access, under both rules of graph.h: it passes nothing that depends on it, and a guard that it passes resumes
// where it does, so as not to skip it.
bool makeImplicit(Node* guard, Node* const* following) {
  constexpr int kFarthest = 8;  // in instructions, each of which keeps the check's state alive
  const Node* object = guard->inputs[0];
  List<Node*> behind;  // the check, and the markers that stand for it
  behind.add(guard);
  auto isBehind = [&](Node* node) { return behind.contains(node); };
  List<Node*> passedGuards;
  for (int distance = 0; distance < kFarthest; following++) {
    Node* node = *following;
    bool isAccess =
        (node->op == Op::kLoad && node->inputs.size() == 1) || (node->op == Op::kStore && node->inputs.size() == 2);
    if (isAccess && node->inputs[0] == object && node->faultGuard == nullptr &&
        static_cast<size_t>(node->access.offset) < kImplicitNullCheckBytes) {
      node->faultGuard = guard;
      guard->replacement = node;
      for (Node* passed : passedGuards) passed->resumePoint = guard->resumePoint;
      return true;
    }
    bool depends = std::ranges::any_of(node->dependences, isBehind) || std::ranges::any_of(node->inputs, isBehind);
    if (node->has(Traits::kMarker)) {
      if (depends || node->op == Op::kAnchor || node->op == Op::kPin) behind.add(node);
      continue;
    }
    if (depends || node->has(Traits::kSafepoint) || node->faultGuard != nullptr) return false;
    if (node->op == Op::kGuard) {
      passedGuards.add(node);
    } else if (node->stays()) {
      return false;
    }
    distance++;
  }
  return false;
}

// Whether the constant can be compared with a narrow or compressed value as memory has it.
bool fitsMemory(const Node* constant, Type type, Condition condition) {
  return constant->op == Op::kConstant &&
         (type == Type::kReference || (isEquality(condition) && constant->range.isWithin({0, INT8_MAX})));
}

// Makes the load, which is the instruction before, a memory operand of its only user.
bool foldLoad(Node* user, Node* load) {
  if (load->op != Op::kLoad || load->uses != 1 || load->is(Node::kOrdered) || load->inputs.empty() ||
      user->inputs.size() != 2 || computationalType(load->access.type) != load->type) {
    return false;
  }
  bool isLeft = user->inputs[0] == load;
  if (!isLeft && user->inputs[1] != load) return false;
  Node* other = user->inputs[isLeft ? 1 : 0];
  // Otherwise it has to be widened or decompressed first.
  bool isWhole = load->access.type == load->type && load->type != Type::kReference;
  if (user->op == Op::kGuard || user->op == Op::kBranch) {
    if (user->test != Test::kInteger || !(isWhole || fitsMemory(other, load->access.type, user->condition))) {
      return false;
    }
    if (isLeft) user->condition = mirrored(user->condition);  // the memory operand goes on the right
  } else {
    bool takesMemory = isCommutative(user->op) ||
                       (!isLeft && (user->op == Op::kSub || (user->op == Op::kDiv && isFloating(user->type))));
    if (!takesMemory || !isWhole || other->isConstant()) return false;
  }
  Node* inputs[] = {other, load->inputs[0], load->inputs.back()};
  user->inputs = {copyArray(inputs, std::size(inputs)), 1 + load->inputs.size()};
  user->access = load->access;
  user->faultGuard = load->faultGuard;
  load->replacement = user;  // as a witness; nothing else uses its value
  return true;
}

// (x & mask) == 0 is one `test` instruction.
bool foldMask(Node* test, const Node* mask) {
  if (!test->isTest() || test->test != Test::kInteger || !isEquality(test->condition) || test->inputs[0] != mask ||
      !test->inputs[1]->isConstant(0) || mask->op != Op::kAnd || mask->uses != 1 || mask->hasMemoryOperand()) {
    return false;
  }
  test->test = Test::kBits;
  std::ranges::copy(mask->inputs, test->inputs.begin());
  return true;
}

// x << 5 | x >>> 27 is one rotation. Like a shift, it uses only the low bits of its distance.
bool foldShifts(Node* node) {
  if (node->op != Op::kOr) return false;
  const Node* left = node->inputs[0];
  const Node* right = node->inputs[1];
  if (left->op != Op::kShl) std::swap(left, right);
  if (left->op != Op::kShl || right->op != Op::kUshr || left->inputs[0] != right->inputs[0] ||
      left->inputs[1]->op != Op::kConstant || right->inputs[1]->op != Op::kConstant ||
      (left->inputs[1]->bits + right->inputs[1]->bits) % (node->type == Type::kLong ? 64 : 32) != 0) {
    return false;
  }
  node->become(Op::kRotate);
  std::ranges::copy(left->inputs, node->inputs.begin());
  return true;
}

// Stores into a large object need their barriers even while it is new.
bool isBarrierFree(const Node* node) {
  if (node->op == Op::kNew) return node->allocated->instanceBytes <= gc::kBarrierFreeBytes;
  return node->op == Op::kNewArray && node->inputs[0]->range.high >= 0 &&
         gc::arrayBytes(node->allocated->elementShift, node->inputs[0]->range.high) <= gc::kBarrierFreeBytes;
}

// Watches a new object until something other than its own initialisation happens.
class FreshObject {
 public:
  // Whether the node stores a zero where there still is one.
  bool isNeedless(const Node* node) {
    if (node->op == Op::kNew) {
      object_ = node;
      written_ = 0;
      return false;
    }
    if (!node->stays() || node->op == Op::kGuard) return false;
    auto word = static_cast<uint32_t>(node->access.offset) / 4;
    if (node->op != Op::kStore || node->inputs[0] != object_ || !isField(node->access.aliasClass) ||
        node->is(Node::kFenced) || word >= 64) {
      object_ = nullptr;
      return false;
    }
    if (node->storedValue()->isConstant(0) && node->faultGuard == nullptr && (written_ >> word & 1) == 0) return true;
    written_ |= uint64_t{1} << word;
    return false;
  }

 private:
  const Node* object_ = nullptr;
  uint64_t written_ = 0;  // a bit for each four bytes, where a store has begun
};

// `unseen` is the object that no collection can have seen yet, or null. Returns the same for the block's end.
const Node* lowerBlock(Block* block, const Node* unseen) {
  // The nodes that stay are packed at the front of the list, behind those that have been looked at.
  List<Node*>& nodes = block->nodes;
  uint32_t kept = 0;
  std::optional<uint32_t> previous;  // the place of the last node with machine code
  FreshObject fresh;
  for (uint32_t i = 0; i < nodes.size(); i++) {
    Node* node = nodes[i];
    if (flags::ReduceInitialCardMarks && fresh.isNeedless(node)) continue;
    if (flags::ImplicitNullChecks && isNullCheck(node) && makeImplicit(node, &nodes[i + 1])) continue;
    if (previous && flags::UseMemoryOperands) {
      const bool absorbsPrevious = foldMask(node, nodes[*previous]) || foldLoad(node, nodes[*previous]);
      if (absorbsPrevious) {
        std::shift_left(&nodes[*previous], &nodes[kept], 1);
        kept--;
      }
    }
    if (node->has(Traits::kSafepoint)) unseen = flags::ReduceInitialCardMarks && isBarrierFree(node) ? node : nullptr;
    if (node->op == Op::kStore && node->inputs[0] == unseen) node->flags |= Node::kNoBarrier;
    if (!node->has(Traits::kMarker)) previous = kept;
    nodes[kept++] = node;
  }
  nodes.truncate(kept);
  return unseen;
}

}  // namespace

void lower(Graph& graph) {
  bool hasFolded = false;
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes) hasFolded |= foldShifts(node);
  }
  if (hasFolded) cleanUp(graph);
  // At the end of each block: the object that was allocated since the last safepoint. A back edge's is still null.
  auto* unseenAfter = makeArray<const Node*>(graph.blocks.size());
  for (Block* block : graph.blocks) {
    const Node* unseen = block->predecessors.empty() ? nullptr : unseenAfter[block->predecessors[0]->id];
    for (const Block* predecessor : block->predecessors) {
      if (unseenAfter[predecessor->id] != unseen) unseen = nullptr;
    }
    unseenAfter[block->id] = lowerBlock(block, unseen);
  }
  graph.isLowered = true;
}

void dropMarkers(Graph& graph) {
  bool hasReplaced = false;
  for (Block* block : graph.blocks) {
    block->nodes.removeIf([&](Node* node) {
      node->dependences = {};
      for (Node* exit : {node, node->faultGuard}) {
        if (exit == nullptr || !exit->has(Traits::kExits)) continue;
        exit->state = exit->resumePoint->state;
        exit->resumePoint = nullptr;
      }
      if (node->isNarrowing()) {
        node->replacement = node->inputs[0];
        hasReplaced |= node->uses != 0;
      }
      return node->has(Traits::kMarker);
    });
  }
  if (hasReplaced) cleanUp(graph);
}

}  // namespace tosca::jit
