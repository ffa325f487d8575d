// Holds a graph to what graph.h and ops.def say of it.
#include <fmt/core.h>

#include "jit/builder/facts.h"
#include "jit/checks/checks.h"
#include "jit/support/pointer_map.h"
#include "runtime/base/fatal.h"
#include "runtime/classfile/instruction.h"

namespace tosca::jit {

namespace {

bool fitsLetter(char letter, Type type) {
  switch (letter) {
    case '-': return type == Type::kVoid;
    case 'i': return type == Type::kInt;
    case 'l': return type == Type::kLong;
    case 'r': return type == Type::kReference;
    case 'w': return type == Type::kInt || type == Type::kLong;
    case 'n': return type != Type::kVoid && type != Type::kReference;
    case 'v': return type != Type::kVoid;
    default: return true;
  }
}

// ops.def explains the letters.
bool fitsRow(const Node& node) {
  const char* letters = rowOf(node.op).inputs;
  bool mayEnd = false;
  for (size_t i = 0; *letters != '*'; letters++) {
    if (*letters == '?') {
      mayEnd = true;
      continue;
    }
    if (i == node.inputs.size()) return mayEnd || *letters == '\0';
    const Type type = node.inputs[i]->type;
    const Type same = *letters == '=' ? node.type : *letters == 'x' ? node.inputs[i - 1]->type : type;
    if (*letters == '\0' || type != same || !fitsLetter(*letters, type)) return false;
    i++;
  }
  return std::ranges::none_of(node.inputs, [](const Node* input) { return input->type == Type::kVoid; });
}

uint32_t successorsOf(const Node& last) {
  if (last.op == Op::kSwitch) return 1 + std::ranges::max(*last.cases, {}, &SwitchRange::successor).successor;
  return last.op == Op::kGoto ? 1 : last.op == Op::kBranch || last.op == Op::kMayThrow ? 2 : 0;
}

class GraphVerifier {
 public:
  GraphVerifier(Compilation& compilation, const char* stage)
      : compilation_(compilation),
        graph_(compilation.graph),
        stage_(stage),
        facts_(compilation, true),
        positions_(graph_.nodeCount),
        subtrees_(graph_.blocks.size()),
        progress_(graph_.blocks.size()) {}

  void run() {
    uint32_t position = 0;
    for (const Block* block : graph_.blocks) {
      for (const List<Node*>& nodes : {block->phis, block->nodes}) {
        for (const Node* node : nodes) positions_[node->id] = ++position;
      }
    }
    for (Block* block : graph_.blocks) checkShape(block);
    numberDominatorTree();
    for (Block* block : graph_.blocks) {
      for (Node* phi : block->phis) {
        node_ = phi;
        checkPhi(phi);
      }
      Progress progress = progressBefore(block);
      const Node* previous = nullptr;
      for (Node* node : block->nodes) {
        node_ = node;
        require(node->block == block && node->replacement == nullptr, "a node knows its block, and is not replaced");
        checkPlace(previous);
        checkInputs();
        checkDependences();
        checkStates();
        advance(progress);
        previous = node;
      }
      progress_[block->id] = progress;
    }
  }

 private:
  // What has happened on the way to a place.
  struct Progress {
    uint32_t oldestResumePoint = 0;  // a position
    const Node* lastSafepoint = nullptr;
  };
  struct Subtree {
    uint32_t first = 0;
    uint32_t size = 1;
    uint32_t taken = 1;
  };
  // Of the values of a state or a part of one.
  struct Summary {
    const Node* latest = nullptr;  // all the others dominate it
    List<const Node*> replaced;
    bool isMade = false;
  };

  void require(bool holds, const char* rule) const {
    if (!holds) reportBreach(compilation_, stage_, rule, *node_);
  }

  bool isPlaced(const Node* node) const { return node->id < positions_.size() && positions_[node->id] != 0; }

  // A walk of the dominator tree gives each block a stretch of numbers that holds those of the blocks below it.
  void numberDominatorTree() {
    for (uint32_t id = graph_.blocks.size(); id-- > 1;) {
      subtrees_[graph_.blocks[id]->dominator->id].size += subtrees_[id].size;
    }
    for (uint32_t id = 1; id < graph_.blocks.size(); id++) {
      Subtree& parent = subtrees_[graph_.blocks[id]->dominator->id];
      subtrees_[id].first = parent.first + parent.taken;
      parent.taken += subtrees_[id].size;
    }
  }

  bool dominates(const Block* first, const Block* second) const {
    const Subtree& subtree = subtrees_[first->id];
    const uint32_t number = subtrees_[second->id].first;
    return number >= subtree.first && number < subtree.first + subtree.size;
  }

  bool dominates(const Node* first, const Node* second) const {
    if (first->isConstant()) return true;
    return isPlaced(first) && positions_[first->id] < positions_[second->id] && dominates(first->block, second->block);
  }

  // ---- Blocks ----

  void checkShape(Block* block) {
    node_ = block->last();
    require(graph_.blocks[block->id] == block, "a block knows its number");
    require(block->successors.size() == successorsOf(*node_), "a block has the successors that its end needs");
    for (const Block* successor : block->successors) {
      require(successor->predecessors.contains(block), "an edge is known at both ends");
      require(block->successors.size() == 1 || successor->predecessors.size() == 1, "no edge is critical");
    }
    Block* dominator = nullptr;
    for (Block* from : block->predecessors) {
      require(from->successors.contains(block), "an edge is known at both ends");
      if (from->id >= block->id) {
        require(block->isLoopHeader() && block->dominates(from), "only an edge that closes a loop goes back");
      } else {
        dominator = dominator != nullptr ? commonDominator(dominator, from) : from;
      }
    }
    require(block->dominator == dominator && block->depth == (dominator != nullptr ? dominator->depth + 1 : 0),
            "a block knows its dominator");
    require(!block->isLoopHeader() || std::ranges::count(block->nodes, Op::kPoll, &Node::op) != 0, "a loop polls");
  }

  void checkPhi(const Node* phi) const {
    const List<Block*>& predecessors = phi->block->predecessors;
    require(phi->op == Op::kPhi && phi->inputs.size() == predecessors.size(), "a phi has an input for each edge");
    for (uint32_t i = 0; i < predecessors.size(); i++) {
      require(phi->inputs[i]->type == phi->type, "a phi's inputs have its type");
      require(dominates(phi->inputs[i], predecessors[i]->last()), "a phi's input dominates its edge");
    }
  }

  void checkPlace(const Node* previous) const {
    auto follows = [&](Op op) { return previous != nullptr && previous->op == op; };
    require(node_->has(Traits::kEndsBlock) == (node_ == node_->block->last()), "only the last node ends a block");
    require(node_->op != Op::kMayThrow || follows(Op::kCall), "MayThrow follows a call");
    require(node_->op != Op::kReduced || follows(Op::kVectorRounds) || follows(Op::kReduced),
            "Reduced follows VectorRounds");
    require(node_->op != Op::kDeclined || follows(Op::kLeafCall), "Declined follows a leaf call");
    require(
        node_->op != Op::kCaught || (previous == nullptr && node_->block->predecessors[0]->last()->op == Op::kMayThrow),
        "Caught comes first after MayThrow");
  }

  // ---- Values ----

  void checkInputs() const {
    for (const Node* input : node_->inputs) require(dominates(input, node_), "an input dominates its user");
    require(fitsLetter(rowOf(node_->op).result, node_->type), "a node has the type that its row says");
    require(node_->hasMemoryOperand() || fitsRow(*node_), "a node has the inputs that its row says");
    if (node_->op == Op::kVectorRounds) {
      verifyVectorRounds(*node_, [&](bool holds, const char* rule) { require(holds, rule); });
    }
    if (node_->op == Op::kStore) {
      require(node_->storedValue()->type == computationalType(node_->access.type), "a store's value fits its place");
    }
    if (node_->type == Type::kInt || node_->type == Type::kLong) {
      require(node_->range.isWithin(rangeOfType(node_->type)), "a range fits its type");
    }
  }

  // ---- Rule 1 ----

  void checkDependences() {
    bool isAnchored = false;
    for (Node* listed : node_->dependences) {
      const Node* witness = resolve(listed);
      // A null check that has become part of an access has moved down to it.
      require(witness == node_ || dominates(witness, node_), "a witness dominates what depends on it");
      isAnchored |= witness->op == Op::kAnchor;
    }
    // Lowering moves nothing up, and rewrites the tests.
    if (!node_->has(Traits::kNeedsProof) || isAnchored || graph_.isLowered) return;

    // With no other facts, the witnesses must give the proof again.
    facts_.forgetFacts();
    facts_.enter(node_->block);
    for (Node* witness : node_->dependences) {
      if (!learnFrom(witness)) return;
    }
    const Requirement requirement = facts_.requirementOf(*node_);
    Proof proof;
    bool isProved = false;
    if (requirement.index == nullptr) {
      isProved = facts_.prove(requirement, nullptr, proof);
    } else {
      forEachLength(requirement.object, [&](Node* length) { isProved |= facts_.prove(requirement, length, proof); });
    }
    require(isProved, "a node's dependences prove it safe");
    if (node_->op == Op::kLoad && isElement(node_->access.aliasClass) && node_->knownClass != nullptr) {
      const auto [array, isExact] = facts_.typeOf(node_->inputs[0]);
      // An array whose own class contradicts its witness is in code that never runs.
      require(array != nullptr && (isExact || array->kind != gc::Shape::Kind::kReferenceArray ||
                                   array->component->isSubtypeOf(node_->knownClass) ||
                                   !node_->knownClass->isSubtypeOf(array->component)),
              "an element's dependences prove its class");
    }
  }

  // False if the witness never holds, so that anything follows from it.
  bool learnFrom(Node* witness) {
    if (witness->isNarrowing()) {
      facts_.learnClaim(witness);
      return true;
    }
    require(witness->op == Op::kGuard || witness->op == Op::kBranch, "a witness is a test or a marker");
    Comparison comparison = witness->comparison();
    if (witness->op == Op::kBranch) {
      const List<Block*>& sides = witness->block->successors;
      require(sides[0]->dominates(node_->block) || sides[1]->dominates(node_->block),
              "a node is on one side of a branch");
      if (!sides[0]->dominates(node_->block)) comparison = !comparison;
    }
    if (facts_.decide(facts_.simplify(comparison)) == false) return false;
    facts_.learn(comparison, witness);
    facts_.learn(facts_.simplify(comparison), witness);
    return true;
  }

  // Each node that the array's length may go by.
  void forEachLength(Node* array, FunctionRef<void(Node*)> visit) {
    visit(facts_.intConstant(0));  // no array is shorter
    if (array->op == Op::kNewArray) visit(array->inputs[0]);
    if (array->op == Op::kObject && array->knownClass->isArray()) {
      visit(facts_.intConstant(static_cast<Array*>(compilation_.objectOf(array, array->knownClass))->length));
    }
    for (const Node* witness : node_->dependences) {
      for (Node* input : witness->inputs) {
        if (input->op == Op::kLoad && input->access.aliasClass == kLengths && input->inputs[0] == array) visit(input);
      }
    }
  }

  // ---- Rule 2, and write barriers ----

  Progress progressBefore(const Block* block) const {
    // A back edge may bring anything.
    if (block->isLoopHeader()) return {positions_[block->nodes[0]->id], nullptr};
    Progress merged = block->predecessors.empty() ? Progress{} : progress_[block->predecessors[0]->id];
    for (const Block* from : block->predecessors) {
      merged.oldestResumePoint = std::max(merged.oldestResumePoint, progress_[from->id].oldestResumePoint);
      if (merged.lastSafepoint != progress_[from->id].lastSafepoint) merged.lastSafepoint = nullptr;
    }
    return merged;
  }

  void advance(Progress& progress) const {
    for (const Node* exit : {node_->faultGuard, node_->has(Traits::kExits) ? node_ : nullptr}) {
      if (exit == nullptr) continue;
      const Node* point = exit->resumePoint;
      require(point != nullptr && point->has(Traits::kResumable) && dominates(point, node_),
              "an exit has a resume point that dominates it");
      require(positions_[point->id] >= progress.oldestResumePoint,
              "an exit neither repeats an effect nor resumes before an earlier exit");
      progress.oldestResumePoint = positions_[point->id];
    }
    if (node_->has(Traits::kUnrepeatable)) progress.oldestResumePoint = positions_[node_->id];
    if (node_->has(Traits::kSafepoint)) progress.lastSafepoint = node_;
    if (node_->is(Node::kNoBarrier)) {
      require(node_->inputs[0] == progress.lastSafepoint && node_->inputs[0]->isAllocation(),
              "only a store into an object that no collection has seen has no write barrier");
    }
  }

  // ---- States ----

  void checkStates() {
    const FrameState* state = node_->state;
    require((state != nullptr) == node_->has(Traits::kSafepoint | Traits::kResumable),
            "a node has a state if it needs one");
    if (state == nullptr) return;
    const Summary summary = summarize(state);
    require(summary.latest == nullptr || dominates(summary.latest, node_), "a state's values dominate it");
    for (const Node* object : summary.replaced) {
      uint32_t descriptions = 0;
      for (const FrameState* each = state; each != nullptr; each = each->caller) {
        descriptions += std::ranges::count(each->objects, object, &ReplacedObject::allocation);
      }
      require(descriptions == 1, "a state describes each removed object that it reaches");
    }
  }

  void include(Summary& summary, const Node* value) const {
    if (value == nullptr || value->isConstant()) return;
    if (value->is(Node::kScalarReplaced)) return summary.replaced.addOnce(value);
    require(value->type != Type::kVoid && dominates(value, node_), "a state's values dominate it");
    if (summary.latest == nullptr || positions_[value->id] > positions_[summary.latest->id]) summary.latest = value;
  }

  void include(Summary& summary, const Summary& part) const {
    include(summary, part.latest);
    for (const Node* object : part.replaced) include(summary, object);
  }

  // Each is looked at once, however many states share it.
  Summary summarize(const ValueList::Part* part) {
    if (part == nullptr) return {};
    if (summaries_[part].isMade) return summaries_[part];
    Summary summary{.latest = nullptr, .replaced = {}, .isMade = true};
    for (uint32_t i = 0; i < ValueList::kWidth; i++) {
      if (part->height != 0) {
        include(summary, summarize(part->parts[i]));
      } else {
        include(summary, part->values[i]);
      }
    }
    summaries_[part] = summary;
    return summary;
  }

  Summary summarize(const FrameState* state) {
    if (state == nullptr) return {};
    if (summaries_[state].isMade) return summaries_[state];
    checkFrame(*state);
    Summary summary{.latest = nullptr, .replaced = {}, .isMade = true};
    include(summary, summarize(state->caller));
    for (const ValueList* list : {&state->frame.locals, &state->frame.stack, &state->frame.locks}) {
      include(summary, summarize(list->root()));
    }
    for (const ReplacedObject& object : state->objects) {
      for (size_t i = 0; i < object.fields.size(); i++) {
        require(object.values[i]->type == computationalType(object.fields[i].type), "a removed field has its type");
        include(summary, object.values[i]);
      }
    }
    summaries_[state] = summary;
    return summary;
  }

  void checkFrame(const FrameState& state) const {
    const AbstractFrame& frame = state.frame;
    const classfile::Code code = state.method->code();
    require(state.bci < code.size() && frame.depth <= code.maxStack && frame.stack[frame.depth] == nullptr,
            "a state fits its method");
    require(frame.locks[frame.lockCount] == nullptr &&
                (frame.lockCount == 0 || frame.locks[frame.lockCount - 1] != nullptr),
            "a state counts its locks");
    require(!state.method->isSynchronized() || frame.lockCount != 0, "a synchronized method's state has its lock");
    if (const FrameState* caller = state.caller) {
      require(classfile::isInvoke(classfile::Instruction(caller->method->code(), caller->bci).opcode()),
              "a caller's state is at a call");
    } else {
      require(state.method == compilation_.method(), "the outermost state is of the compiled method");
    }
  }

  Compilation& compilation_;
  const Graph& graph_;
  const char* stage_;
  Facts facts_;
  std::vector<uint32_t> positions_;  // by node, from one; zero if it is in no block
  std::vector<Subtree> subtrees_;    // by block
  std::vector<Progress> progress_;   // at the end of each block
  PointerMap<Summary> summaries_;
  Node* node_ = nullptr;  // the one that is being checked
};

}  // namespace

void verifyGraph(Compilation& compilation, const char* stage) { GraphVerifier(compilation, stage).run(); }

void reportBreach(const Compilation& compilation, const char* stage, const char* rule, const Node& node) {
  const Method* method = compilation.job.record != nullptr ? compilation.method() : nullptr;
  fatal(fmt::format("{}\nThe graph of {} after {} breaks the rule that {}, at\n  {}", describe(compilation.graph),
                    method != nullptr ? method->externalName() : "a test", stage, rule, describe(node)));
}

}  // namespace tosca::jit
