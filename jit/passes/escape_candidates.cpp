#include "jit/passes/escape_candidates.h"

#include <cmath>

#include "jit/code/deferred_exceptions.h"
#include "jit/passes/cloning.h"
#include "jit/passes/escape_objects.h"
#include "jit/support/pointer_map.h"

namespace tosca::jit {

namespace {

constexpr int64_t kLongestArray = 16;  // more elements than registers would only move from the heap to the stack
constexpr uint32_t kMostObjects = 64;  // a set of them is one word
// An object that is needed more often than this is not worth the code of making it in several places.
constexpr float kMostEscapingShare = 0.7F;

// Negative if no object may be made anywhere but in its place.
float escapingShareFor(Compilation& compilation) {
  if (!flags::PartialEscapeAnalysis || compilation.job.record->hasMetFullHeap) return -INFINITY;
  return compilation.stress.oneIn(2) ? INFINITY : kMostEscapingShare;
}

bool isRemovable(const Node* node) {
  if (node->op == Op::kNewArray) {
    return node->inputs.size() == 1 && node->inputs[0]->op == Op::kConstant &&
           node->inputs[0]->range.isWithin({0, kLongestArray});
  }
  return makesFailure(node) || (node->isAllocation() && node->allocated->kind == gc::Shape::Kind::kInstance &&
                                !node->allocated->hasFinalizer);
}

bool areAlike(const Node* first, const Node* second) {
  return first->op == second->op && first->knownClass == second->knownClass &&
         (first->op != Op::kNewArray || first->inputs[0] == second->inputs[0]);
}

// If the value is a new object on every path, one of its allocations.
Node* allocationBehind(Node* value, int depth = 0) {
  constexpr int kDeepest = 2;  // which keeps the time linear
  if (value->op != Op::kPhi) return isRemovable(value) ? value : nullptr;
  Node* found = nullptr;
  for (Node* input : value->inputs) {
    found = depth < kDeepest && !value->block->isLoopHeader() ? allocationBehind(input, depth + 1) : nullptr;
    if (found == nullptr) break;
  }
  return found;
}

// With no leader, the follower stays at once.
void follow(Candidate* leader, Candidate* follower) {
  if (leader == nullptr || leader->stays) return follower->keep();
  leader->followers.add(follower);
}

// The candidate whose fields may hold the value, or whose source it is, lies at the end of this.
const Node* originOf(const Node* value) {
  constexpr int kLongestChain = 8;
  for (int i = 0; i < kLongestChain && (value->op == Op::kLoad || value->op == Op::kPin); i++) {
    if (!value->inputs.empty()) value = value->inputs[0];
  }
  return value;
}

}  // namespace

void Candidate::keep() {
  List<Candidate*> work;
  for (Candidate* next = this; next != nullptr; next = work.empty() ? nullptr : work.pop()) {
    if (std::exchange(next->stays, true)) continue;
    for (Candidate* follower : next->followers) work.add(follower);
  }
}

Candidates::Candidates(Compilation& compilation)
    : graph_(compilation.graph),
      share_(escapingShareFor(compilation)),
      bySource_(makeSpan<Candidate*>(graph_.nodeCount)) {
  List<const Node*> phis;
  for (Block* block : graph_.blocks) {
    for (Node* phi : block->phis) {
      if (phi->type != Type::kReference) continue;
      phis.add(phi);
      Node* model = nullptr;
      for (const Node* input : phi->inputs) {
        if (model == nullptr && of(input) != nullptr) model = of(input)->model;
      }
      if (model == nullptr && block->isLoopHeader()) model = allocationBehind(phi->inputs.back());
      if (model != nullptr) add(phi, model);
    }
    for (Node* node : block->nodes) {
      if (!all_.empty()) noteUses(node);
      if (node->has(Traits::kSafepoint) && isRemovable(node)) add(node, node);
    }
  }
  for (const Node* phi : phis) linkPhi(phi);
  for (Candidate* candidate : all_) {
    if (candidate->source->op == Op::kPhi && candidate->source->block->isLoopHeader()) linkLoopEntry(*candidate);
  }
  choose();
}

void Candidates::add(Node* source, Node* model) {
  const float budget = std::isinf(share_) ? share_ : share_ * source->block->frequency;
  bySource_[source->id] = make<Candidate>(source, model, budget);
  all_.add(bySource_[source->id]);
}

void Candidates::noteUses(const Node* node) {
  const bool isCompared = node->isTest() && node->test == Test::kInteger && node->op != Op::kSelect;
  if (isCompared || node->op == Op::kLock || node->op == Op::kUnlock || node->op == Op::kPin || fillsTrace(node) ||
      (node->op == Op::kLoad && node->inputs.size() == 1)) {
    return;
  }
  if (node->op == Op::kStore && node->inputs.size() == 2) {
    return noteEscape(node->storedValue(), node->block, of(originOf(node->inputs[0])));
  }
  for (const Node* input : node->inputs) noteEscape(input, node->block);
}

// The value is needed in that block, unless it is put in a holder that is removed too.
void Candidates::noteEscape(const Node* value, const Block* block, Candidate* holder) {
  Candidate* candidate = of(value);
  if (candidate == nullptr) return;
  // All the rounds of a loop need the same object, so it would be made before them.
  while (block->loop != nullptr && block->loop->isInvariant(value)) block = block->loop->preheader();
  if (!candidate->isRareIn(block)) follow(holder, candidate);
}

void Candidates::linkPhi(const Node* phi) {
  // If a new object meets null only to be told from it again, rebuilding keeps the two apart for this pass's next turn.
  graph_.mayFold |= bySource_[phi->id] != nullptr && decidingPhiOf(*phi->block) == phi;
  for (uint32_t edge = 0; edge < phi->inputs.size(); edge++) {
    noteEscape(phi->inputs[edge], phi->block->predecessors[edge], of(phi));
    Candidate* merged = of(phi);
    if (merged == nullptr || (edge == 0 && phi->block->isLoopHeader())) continue;
    Candidate* input = bySource_[phi->inputs[edge]->id];
    // An old object of the same class, such as a shared empty one, counts as made on its path.
    const bool mayBeOld = merged->model->op == Op::kNew && !phi->block->isLoopHeader();
    if (input == nullptr && mayBeOld && knowsAsMuch(phi->inputs[edge], *merged->model)) continue;
    follow(input != nullptr && areAlike(input->model, merged->model) ? input : nullptr, merged);
  }
}

// This comes last, so that what is then still a candidate is held back only by what enters its loop.
void Candidates::linkLoopEntry(Candidate& carried) {
  const Node* phi = carried.source;
  Candidate* first = of(phi->inputs[0]);
  if (first != nullptr && areAlike(first->model, carried.model)) return follow(first, &carried);
  auto isNew = [](Node* value) { return allocationBehind(value) != nullptr; };
  if (!carried.stays && !isNew(phi->inputs[0]) && std::ranges::all_of(phi->inputs.subspan(1), isNew)) {
    loopsToPeel_.addOnce(phi->block->loop);
  }
  carried.keep();
}

void Candidates::choose() {
  uint32_t taken = 0;
  for (Candidate* candidate : all_) {
    taken += candidate->stays ? 0 : 1;
    if (taken > kMostObjects) candidate->keep();
  }
  all_.removeIf([](const Candidate* candidate) { return candidate->stays; });

  PointerMap<List<Access>*> fieldsByClass;
  for (uint32_t index = 0; index < all_.size(); index++) {
    Candidate& candidate = *all_[index];
    Class* type = candidate.model->knownClass;
    candidate.index = index;
    candidate.varyingFields = makeArray<uint64_t>(graph_.loops.size());
    if (fieldsByClass[type] == nullptr) {
      fieldsByClass[type] = make<List<Access>>();
      fieldsByClass[type]->add(accessOf(HiddenField::kExisting));
    }
    candidate.fields = fieldsByClass[type];
    candidate.name = candidate.source;
    if (candidate.source->isAllocation()) continue;
    const Op op = candidate.model->isAllocation() ? candidate.model->op : Op::kNew;
    candidate.name = graph_.newNode(op, Type::kReference, candidate.model->inputs);
    candidate.name->allocated = candidate.name->knownClass = type;
    candidate.name->flags = Node::kOfKnownClass;
  }
}

}  // namespace tosca::jit
