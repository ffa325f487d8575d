// Liveness analysis: where each value is live and used, and what the allocator will want to know ahead of its scan.
//
//   position                    live afterwards
//   1  I1 = Parameter           I1
//   2  I2 = Add I1, 1           I1, I2
//   3  I3 = Mul I1, I2          I3                both inputs die here, so I3 may take the register of either
//   4  Return I3
//
// A value is live wherever some path leads to a use of it, and a frame state that mentions it is one. In SSA form that
// takes no iteration (Wimmer and Franz, "Linear Scan Register Allocation on SSA Form", 2010).
#include "jit/registers/plan.h"

namespace tosca::jit {

namespace {

// A leaf call keeps some registers, so it counts for less than a real one.
constexpr float kLeafCallWeight = 0.5F;
// A call in more than this share of a loop's rounds is treated as if all of them made it.
constexpr float kMostRounds = 0.6F;

// Webs are joined by union-find. Each search halves its path for the next.
Web* rootOf(Web* web) {
  while (web->parent != nullptr) {
    if (web->parent->parent != nullptr) web->parent = web->parent->parent;
    web = web->parent;
  }
  return web;
}

// One backward walk over the forward edges. What it misses is only this: whatever is live at a loop's header is live in
// all of the loop.
class LifetimeFinder {
 public:
  explicit LifetimeFinder(Plan& plan) : plan_(plan) {}

  void run() {
    const List<Block*>& blocks = plan_.graph.blocks;
    for (uint32_t id = blocks.size(); id-- > 0;) walk(blocks[id]);
    for (const Block* block : blocks) {
      const Loop* around = block->isLoopHeader() ? block->loop->parent : block->loop;
      if (around != nullptr) plan_.of(block).liveIn.unite(plan_.of(around->header).liveIn);
      if (block->isLoopHeader()) {
        plan_.of(block).liveIn.forEach(
            [&](uint32_t index) { extend(plan_.of(plan_.values[index]), plan_.of(block->loop).end); });
      }
      for (const Node* phi : block->phis) joinWeb(phi);
    }
    for (const Node* value : plan_.values) {
      Web*& web = plan_.of(value).web;
      if (web != nullptr) web = rootOf(web);
    }
  }

 private:
  static void extend(NodePlan& value, uint32_t position) { value.end = std::max(value.end, position); }

  void walk(Block* block) {
    block_ = block;
    BlockPlan& planned = plan_.of(block);
    planned.liveIn = makeBitSpan(plan_.values.size());
    live_ = planned.liveIn;  // they share their bits, so the walk leaves its answer there
    position_ = planned.end;
    for (const Block* successor : block->successors) {
      if (successor->id > block->id) live_.unite(plan_.of(successor).liveIn);
      if (successor->phis.empty()) continue;
      // A phi uses its input at the end of that input's edge.
      uint32_t edge = successor->predecessors.indexOf(block);
      for (Node* phi : successor->phis) {
        Node* input = phi->inputs[edge];
        if (input->isConstant()) continue;
        NodePlan& value = plan_.of(input);
        live_.add(value.index);
        extend(value, position_);
        if (input != phi) value.phi = phi;
        if (input != phi && !block->isCold) value.uses = make<Use>(position_, 0.0F, value.uses);
      }
    }

    count_ = peak_ = {};
    // One walk for all the block's states: what a later one has made live stays so.
    uint32_t stateWalk = plan_.graph.newWalk();
    for (uint32_t i = block->nodes.size(); i-- > 0; position_--) visit(block->nodes[i], stateWalk);
    for (const Node* phi : block->phis) live_.remove(plan_.of(phi).index);
    for (Bank bank : {kIntegerBank, kVectorBank}) planned.peak[bank] = peak_[bank] - count_[bank];
  }

  void visit(Node* node, uint32_t stateWalk) {
    NodePlan& step = plan_.of(node);
    if (node->type != Type::kVoid) {
      step.isUnused = !live_.contains(step.index);
      live_.remove(step.index);
      if (!step.isUnused) count_[bankOf(node->type)]--;
    }
    auto need = [&](Node* input) {
      if (input->isConstant() || input->is(Node::kScalarReplaced)) return;
      NodePlan& value = plan_.of(input);
      if (live_.contains(value.index)) return;
      live_.add(value.index);
      extend(value, position_);
      step.dying.add(input);
      const Bank bank = bankOf(input->type);
      count_[bank]++;
      peak_[bank] = std::max(peak_[bank], count_[bank]);
    };
    if (node->state != nullptr) node->state->forEachValue(stateWalk, need);
    if (node->faultGuard != nullptr) node->faultGuard->state->forEachValue(stateWalk, need);
    step.dyingInState = step.dying.size();

    const bool isCall = node->takesArguments();
    for (uint32_t i = 0; i < node->inputs.size(); i++) {
      Node* input = node->inputs[i];
      need(input);
      if (input->isConstant() || block_->isCold || node->op == Op::kKeepAlive) continue;  // these earn no register
      // An argument has to be moved anyway, and that costs the same from memory.
      NodePlan& value = plan_.of(input);
      value.uses = make<Use>(position_, isCall ? 0 : block_->frequency, value.uses);
      if (const Register hint = registerWantedBy(node, i); hint != kInMemory) value.hint = hint;
    }
    if (isCall) noteCall(block_->frequency * (node->op == Op::kCall ? 1 : kLeafCallWeight));
  }

  // The one in which the node passes that input on; kInMemory if there is none.
  static Register registerWantedBy(const Node* node, uint32_t input) {
    if (isFloating(node->inputs[input]->type)) return kInMemory;  // it travels in an integer register
    if (node->op == Op::kReturn) return kRax;
    if (node->op != Op::kCall && node->op != Op::kLeafCall) return kInMemory;
    const bool takesClass = node->callKind == CallKind::kVirtual || node->callKind == CallKind::kInterface;
    if (takesClass && input + 1 == node->inputs.size()) return kClassRegister;
    const uint32_t argument = node->callKind == CallKind::kRuntime ? input + 1 : input;  // the Thread goes first
    return argument < std::size(kArgumentOrder) ? kArgumentOrder[argument] : kInMemory;
  }

  void noteCall(float frequency) {
    for (const Loop* loop = block_->loop; loop != nullptr; loop = loop->parent) {
      plan_.of(loop).calls += frequency;
      if (frequency > kMostRounds * loop->header->frequency) plan_.of(loop).firstCall = position_;
    }
  }

  // An input that lives on beside the phi cannot share its slot.
  void joinWeb(const Node* phi) {
    auto webOf = [&](const Node* value) {
      Web*& web = plan_.of(value).web;
      if (web == nullptr) web = make<Web>();
      return rootOf(web);
    };
    for (const Node* input : phi->inputs) {
      if (input->isConstant() || plan_.of(phi->block).liveIn.contains(plan_.of(input).index)) continue;
      Web* first = webOf(phi);
      Web* second = webOf(input);
      if (first != second) second->parent = first;
    }
  }

  Plan& plan_;
  const Block* block_ = nullptr;
  BitSpan live_;
  uint32_t position_ = 0;
  PerBank<int32_t> count_ = {};  // how many more values are live than at the block's end
  PerBank<int32_t> peak_ = {};   // the most that it has been
};

}  // namespace

void findLifetimes(Plan& plan) { LifetimeFinder(plan).run(); }

}  // namespace tosca::jit
