// Adds nodes to the end of a block, but only those that are needed: each request is first folded, looked up among the
// values and loads that are already there, and weighed against what the branches and guards above it have shown.
//
// "Above" means in a dominating block. Blocks are built after their predecessors, so each one's dominator is known when
// it is made, and one array answers whether a block dominates the current one.
#pragma once

#include <optional>

#include "jit/compilation.h"

namespace tosca::jit {

// Holds for a node from some point in `block` on: a comparison with `other`, or else a class.
struct Fact {
  Block* block;
  Fact* next;
  Node* other;
  Condition condition;
  Class* type = nullptr;
  bool isExact = false;
};

// Says nothing of whether the reference is null.
struct KnownType {
  Class* type = nullptr;
  bool isExact = false;
};

// What memory is known to hold. These form lists that paths share.
struct Remembered {
  Node* base;
  Node* index;
  Access access;
  bool isFinal;
  Node* value;
  const Remembered* next;
};

// The locals, the operand stack (a long or double is followed by a null) and the locked objects of one method.
struct AbstractFrame {
  Node** slots = nullptr;
  uint32_t depth = 0;
  uint32_t locks = 0;
};

// A place that control has reached, whose block is still open. Paths that will meet form a list.
struct Path {
  Block* block = nullptr;
  const Remembered* memory = nullptr;
  // A state from which the interpreter can simply run again, since nothing has had an effect since.
  FrameState* checkpoint = nullptr;
  Node* value = nullptr;
  AbstractFrame frame = {};
  Path* next = nullptr;
};

// Puts a path, if there is one, at the head of a list.
inline void addPath(Path*& list, Path* path, Node* value = nullptr) {
  if (path == nullptr) return;
  path->value = value;
  path->next = std::exchange(list, path);
}

class Builder {
 public:
  explicit Builder(Compilation& compilation) : compilation_(compilation), graph_(compilation.graph) {}

  // ---- Control (builder.cpp) ----

  bool isAlive() const { return path_.block != nullptr; }
  void resume(const Path& path);
  // Ends the current path, and puts it at the head of `list`.
  Path* suspend(Path*& list, Node* value = nullptr);
  Node* append(Node* node);
  Node* append(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return append(graph_.newNode(op, type, inputs));
  }
  // Ends the current block, and the path.
  void finish(Node* last);
  Path* newSuccessor(Block* from, const Path& like, float probability);
  // Returns the path on which the comparison holds, and goes on along the other. Either may not exist.
  Path* branchOff(const Comparison& comparison, float probability);
  // The same, but both exist.
  Path* forceBranch(const Comparison& comparison, float probability);
  // Goes on where all the paths meet, and returns their value. With no paths, there is no path to go on.
  Node* merge(Path* paths);
  // After merge(): the one value of all the paths, or a phi.
  template <typename Getter>
  Node* mergeValues(Path* paths, Getter valueOf);
  void guard(const Comparison& comparison, FrameState* state, Trap trap);

  // ---- Values (folding.cpp) ----

  Node* intConstant(int32_t value) { return graph_.intConstant(value); }
  Node* classConstant(const Class* type);
  Node* arithmetic(Op op, Node* left, Node* right);
  Node* arithmetic(Op op, Node* left, int64_t right) {
    return arithmetic(op, left, graph_.constant(isShift(op) ? Type::kInt : left->type, right));
  }
  Node* negate(Node* value);
  Node* convert(classfile::Opcode opcode, Node* value);
  // To a boolean, byte, char or short; any other type leaves it alone.
  Node* narrow(Type type, Node* value);
  Node* moveBits(Type type, Node* value);
  Node* select(const Comparison& comparison, Node* ifTrue, Node* ifFalse);
  // Appends a node that depends only on its inputs, unless there is one like it.
  Node* number(Node* node);

  // ---- Knowledge (facts.cpp) ----

  Comparison simplify(Comparison comparison);
  std::optional<bool> decide(const Comparison& comparison);
  void learn(const Comparison& comparison);
  void learnType(Node* object, Class* type, bool isExact);
  // Of a type that only the verifier has checked; null if it is not loaded.
  void learnVerifiedType(Node* object, Class* type);
  Range rangeOf(const Node* node) const;
  bool isNonNull(const Node* node) const;
  KnownType typeOf(Node* object);
  // Whether the object is null or an instance.
  bool isKnownInstance(Node* object, const Class* type);
  // Whether the class can have no instances but its own, which may become an assumption.
  bool isLeaf(Class* type);
  Comparison isNull(Node* object) { return {object, Condition::kEqual, graph_.null()}; }
  // `object` is not null.
  Comparison isInstance(Node* object, Class* type);
  Comparison hasClass(Node* object, const Class* type) {
    return {classOf(object), Condition::kEqual, classConstant(type)};
  }

  // ---- Memory (memory.cpp) ----

  Node* load(Node* base, Node* index, Access access, uint16_t flags = 0);
  Node* store(Node* base, Node* index, Access access, Node* value, uint16_t flags = 0);
  Node* classOf(Node* object);
  Node* lengthOf(Node* array);
  // A member of a Class.
  Node* loadMetadata(Node* type, size_t offset, Type memberType);
  // Something has happened that the interpreter must not repeat.
  void noteEffect() { path_.checkpoint = nullptr; }
  void forgetMemory();
  void forgetElements();

 protected:
  bool isAbove(const Block* block) const {
    return block->depth <= path_.block->depth && dominators_[block->depth] == block;
  }

  Compilation& compilation_;
  Graph& graph_;
  Path path_;
  Origin origin_;

 private:
  static constexpr size_t kBuckets = 512;

  void summarizePhi(Node* phi);
  Node* simplifyWithConstant(Op op, Node* left, int64_t right);
  Node* divideByConstant(Node* dividend, int64_t divisor);
  Range rangeOfResult(Op op, const Node* left, const Node* right) const;
  std::optional<bool> decideSubtype(Node* type, Node* target);
  template <typename Visitor>
  void forEachFact(const Node* node, Visitor visit) const;
  void addFact(Node* node, const Fact& fact);
  template <typename Predicate>
  void forgetIf(Predicate isLost);
  void keepSharedMemory(const Remembered* other);

  List<Block*> dominators_;  // of the current block, by depth
  Node** buckets_ = makeArray<Node*>(kBuckets);
};

template <typename Getter>
Node* Builder::mergeValues(Path* paths, Getter valueOf) {
  Node* first = valueOf(paths);
  bool differ = false;
  for (Path* path = paths; path != nullptr; path = path->next) {
    Node* value = valueOf(path);
    if (value == nullptr || value->type != first->type) return nullptr;
    differ |= value != first;
  }
  if (!differ) return first;
  Node* phi = graph_.addPhi(path_.block, first->type);
  uint32_t index = 0;
  for (Path* path = paths; path != nullptr; path = path->next) phi->inputs[index++] = valueOf(path);
  summarizePhi(phi);
  return phi;
}

// The class that a descriptor names for code of `from`, if it is loaded and the verifier vouches for such values.
Class* trustedClassOf(const Class* from, std::string_view descriptor);

}  // namespace tosca::jit
