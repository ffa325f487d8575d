#include "jit/frontend/builder.h"

namespace tosca::jit {

namespace {

Block* commonDominator(Block* first, Block* second) {
  while (first != second) {
    if (first->depth < second->depth) std::swap(first, second);
    first = first->dominator;
  }
  return first;
}

}  // namespace

void Builder::resume(const Path& path) {
  path_ = {path.block, path.memory, path.checkpoint};
  Block* block = path.block;
  if (block == nullptr) return;
  // Entries past the current depth may be left from other branches, so they go.
  dominators_.truncate(std::min(dominators_.size(), block->depth + 1));
  while (dominators_.size() <= block->depth) dominators_.add(nullptr);
  for (; block != nullptr && dominators_[block->depth] != block; block = block->dominator) {
    dominators_[block->depth] = block;
  }
}

Path* Builder::suspend(Path*& list, Node* value) {
  if (!isAlive()) return nullptr;
  list = make<Path>(std::exchange(path_.block, nullptr), path_.memory, path_.checkpoint, value, AbstractFrame{}, list);
  return list;
}

Node* Builder::append(Node* node) {
  node->block = path_.block;
  node->origin = origin_;
  path_.block->nodes.add(node);
  return node;
}

void Builder::finish(Node* last) {
  append(last);
  path_.block->id = graph_.blocks.size();
  graph_.blocks.add(std::exchange(path_.block, nullptr));
}

Path* Builder::newSuccessor(Block* from, const Path& like, float probability) {
  auto* block = make<Block>();
  block->frequency = from->frequency * probability;
  block->dominator = from;
  block->depth = from->depth + 1;
  block->predecessors.add(from);
  from->successors.add(block);
  return make<Path>(block, like.memory, like.checkpoint);
}

Path* Builder::branchOff(const Comparison& comparison, float probability) {
  Comparison simple = simplify(comparison);
  std::optional<bool> outcome = decide(simple);
  if (!outcome) return forceBranch(simple, probability);
  Path* none = nullptr;
  return *outcome ? suspend(none) : nullptr;
}

Path* Builder::forceBranch(const Comparison& comparison, float probability) {
  Block* from = path_.block;
  finish(graph_.newTest(Op::kBranch, comparison));
  Path* taken = newSuccessor(from, path_, probability);
  Path* other = newSuccessor(from, path_, 1 - probability);
  resume(*taken);
  learn(comparison);
  resume(*other);
  learn(!comparison);
  return taken;
}

Node* Builder::merge(Path* paths) {
  if (paths == nullptr || paths->next == nullptr) {
    resume(paths != nullptr ? *paths : Path{});
    return paths != nullptr ? paths->value : nullptr;
  }
  Path merged = *paths;
  Block* block = merged.block = make<Block>();
  block->frequency = 0;
  block->dominator = paths->block;
  for (Path* path = paths; path != nullptr; path = path->next) {
    path_.block = path->block;
    finish(graph_.newNode(Op::kGoto, Type::kVoid));
    path->block->successors.add(block);
    block->predecessors.add(path->block);
    block->frequency += path->block->frequency;
    block->dominator = commonDominator(block->dominator, path->block);
    if (path->checkpoint != merged.checkpoint) merged.checkpoint = nullptr;
  }
  block->depth = block->dominator->depth + 1;
  resume(merged);
  for (Path* path = paths->next; path != nullptr; path = path->next) keepSharedMemory(path->memory);
  return mergeValues(paths, [](const Path* path) { return path->value; });
}

void Builder::guard(const Comparison& comparison, FrameState* state, Trap trap) {
  Node* node = append(graph_.newTest(Op::kGuard, comparison));
  node->state = state;
  node->trap = trap;
  learn(comparison);
}

}  // namespace tosca::jit
