// The sweep that lets the other passes be careless: they only forward what they replace, and leave dead nodes behind.
#include "jit/passes/passes.h"

namespace tosca::jit {

namespace {

// The one value, other than the phi itself, that it can have; or null.
Node* soleInputOf(Node* phi) {
  Node* sole = nullptr;
  for (Node* input : phi->inputs) {
    input = resolve(input);
    if (input == phi || input == sole) continue;
    if (sole != nullptr) return nullptr;
    sole = input;
  }
  return sole;
}

void removeTrivialPhis(Graph& graph) {
  for (bool again = true; again;) {
    again = false;
    bool sawLoop = false;  // only a loop's phis can have inputs that come later
    for (Block* block : graph.blocks) {
      if (block->phis.empty()) continue;
      block->phis.removeIf([&](Node* phi) {
        if (phi->replacement == nullptr) phi->replacement = soleInputOf(phi);
        again |= sawLoop && phi->replacement != nullptr;
        sawLoop |= phi->replacement == nullptr && block->predecessors.back()->id >= block->id;
        return phi->replacement != nullptr;
      });
    }
  }
}

// Other passes leave guards behind that compare a value with itself, or a new object with null.
bool alwaysPasses(const Node* guard) {
  if (guard->test != Test::kInteger) return false;
  const Node* left = resolve(guard->inputs[0]);
  const Node* right = resolve(guard->inputs[1]);
  if (guard->condition == Condition::kEqual) return left == right;
  return guard->condition == Condition::kNotEqual && left->is(Node::kNonNull) && right->isConstant(0);
}

}  // namespace

void cleanUp(Graph& graph) {
  removeTrivialPhis(graph);
  const uint32_t needed = graph.newMark();
  List<Node*> work;
  auto need = [&](Node* node) {
    if (node->mark == needed) return;
    node->mark = needed;
    node->uses = 0;
    node->flags &= ~Node::kInState;
    if (!node->is(Node::kVirtual)) work.add(node);
  };
  auto use = [&](Node*& input) {
    need(input = resolve(input));
    input->uses++;
  };
  auto useInState = [&](Node*& value) {
    use(value);
    value->flags |= Node::kInState;
  };
  for (Block* block : graph.blocks) {
    for (Node* root : block->nodes) {
      if (!root->hasEffect() || (root->op == Op::kGuard && alwaysPasses(root))) continue;
      need(root);
      while (!work.empty()) {
        Node* node = work.pop();
        for (Node*& input : node->inputs) {
          use(input);
          if (input->op == Op::kUnallocated) throw Bailout{"an uninitialised object is used", nullptr};
        }
        if (node->state != nullptr) node->state->forEachValue(needed, useInState);
        if (node->faultGuard != nullptr) node->faultGuard->state->forEachValue(needed, useInState);
      }
    }
  }
  auto isDead = [&](const Node* node) { return node->mark != needed; };
  for (Block* block : graph.blocks) {
    block->phis.removeIf(isDead);
    block->nodes.removeIf(isDead);
  }
}

}  // namespace tosca::jit
