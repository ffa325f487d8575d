// Partial escape analysis and scalar replacement (after Stadler, Würthinger and Mössenböck, 2014). An object need not
// exist while it is only read, written, locked, compared, or put in another such object: its fields become values of
// the graph. It is made on the paths where something else needs it. Frame states say what it would have held, so that
// deoptimisation can make it too.
//
//   R2 = New Point
//   Store R2, I1 .x
//   #4 = Checkpoint {R2}                   #4 = Checkpoint {R2} R2=(I1)
//   Branch I1 < 0             becomes      Branch I1 < 0
//   rarely: Call log R2                    rarely: R9 = New Point; Store R9, I1 .x; Call log R9
//   mostly: I5 = Load R2 .x; Return I5     mostly: Return I1
//
// Its invariant: on any path, an object is made at most once, and has one name at a time. So an object that goes into
// a phi moves there, and if it is used again under its old name, that phi has to stay.
//
// escape_candidates.h chooses the objects, and escape_walk.h plans their removal. This file repeats that walk until a
// plan holds, and carries it out.
#include "jit/passes/escape_walk.h"
#include "jit/passes/passes.h"
#include "runtime/base/bit_span.h"

namespace tosca::jit {

namespace {

// Two or three attempts are usual. From the first of these on, only objects that never escape are removed.
constexpr int kAmbitiousAttempts = 8;
constexpr int kMostAttempts = 16;

// The parser has kept some checkpoints only for this pass: see Parser::offerResumePoint().
bool releaseCheckpoints(Graph& graph) {
  bool hasReleased = false;
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (node->op != Op::kCheckpoint || !node->stays()) continue;
      node->become(Op::kCheckpoint);
      hasReleased = true;
    }
  }
  return hasReleased;
}

// Rebuilding does it, and then this pass has another turn.
void askForPeeling(Graph& graph, const Loop& loop) {
  constexpr uint32_t kMostNodes = 200;  // in a longer loop, one allocation hardly counts
  uint32_t size = 0;
  for (const Block* block : loop.blocks) size += block->loop == &loop ? block->nodes.size() : kMostNodes;
  if (!flags::PeelLoops || size > kMostNodes) return;
  loop.entry()->flags |= Node::kWantsPeeling;
  graph.mayFold = true;
}

}  // namespace

EscapeWalk::EscapeWalk(Graph& graph, const Candidates& candidates, std::span<ObjectSet> orders)
    : graph_(graph),
      candidates_(candidates),
      orders_(orders),
      aliases_(graph),
      atEndOf_(makeSpan<Progress>(graph.blocks.size())),
      atHeader_(makeSpan<Snapshot>(graph.loops.size())),
      costs_(makeSpan<Cost>(candidates.all().size())) {}

bool EscapeWalk::run() {
  for (Block* block : graph_.blocks) {
    enter(block);
    for (Node* node : block->nodes) visit(node);
    atEndOf_[block->id] = now_;
    const Block* next = block->successors.size() == 1 ? block->successors[0] : nullptr;
    if (next != nullptr && next->id <= block->id) closeLoop(next, next->predecessors.indexOf(block));
  }
  if (holds_) describeStates();
  return holds_;
}

void EscapeWalk::keep(Candidate& object) {
  object.keep();
  holds_ = false;
}

// Each call changes something, so the attempts come to an end.
void EscapeWalk::makeBefore(const Node* node, Candidate& object) {
  const bool isPossible = node != nullptr && object.source->block->dominates(node->block);
  if (!isPossible || !object.isRareIn(node->block) || (orders_[node->id] & object.bit()) != 0) return keep(object);
  orders_[node->id] |= object.bit();
  holds_ = false;
}

void EscapeWalk::describeStates() {
  StateDescriber describer(candidates_, aliases_);
  for (auto& [node, moment] : states_) moment.state = describer.describe(moment.state, moment.objects);
  forEachBit(describer.blamed, [&](int index) { keep(*candidates_.all()[index]); });
}

void EscapeWalk::changeGraph() {
  graph_.mayFold |= !loads_.empty();
  for (const auto& [input, value] : substitutions_) {
    *input = value;
    graph_.mayFold |= value->isConstant();
  }
  for (const auto& [node, moment] : states_) node->state = moment.state;
  // A node that goes loses its block.
  for (const auto& [load, value] : loads_) {
    if (replaceValue(load, value)) load->block = nullptr;
  }
  for (const auto& [node, name] : removals_) {
    graph_.mayFold |= node->op == Op::kLoad;
    node->block = nullptr;
    if (name != nullptr) name->flags |= Node::kScalarReplaced;
    if (name != node) node->replacement = name;
  }
  for (Node* phi : phis_) phi->block->phis.add(phi);

  const Insertion* insertion = insertions_.begin();
  for (Block* block : graph_.blocks) {
    if (insertion != insertions_.end() && insertion->node->block == block) {
      for (Node* node : std::exchange(block->nodes, {})) {
        for (; insertion != insertions_.end() && insertion->before == node; insertion++) {
          block->nodes.add(insertion->node);
        }
        block->nodes.add(node);
      }
    }
    block->phis.removeIf([](const Node* phi) { return phi->block == nullptr; });
    block->nodes.removeIf([](Node* node) {
      // An object that is made says of itself all that a pin said of it.
      node->dependences.removeIf([](const Node* witness) { return witness->block == nullptr; });
      return node->block == nullptr;
    });
  }
}

bool replaceScalars(Compilation& compilation) {
  Graph& graph = compilation.graph;
  if (!graph.allocates) return false;
  const bool hasReleased = releaseCheckpoints(graph);
  const Candidates candidates(compilation);
  for (const Loop* loop : candidates.loopsToPeel()) askForPeeling(graph, *loop);
  if (candidates.all().empty()) return hasReleased;

  const std::span<ObjectSet> orders = makeSpan<ObjectSet>(graph.nodeCount);
  for (int attempt = 0; attempt < kMostAttempts; attempt++) {
    if (std::ranges::all_of(candidates.all(), &Candidate::stays)) break;
    EscapeWalk walk(graph, candidates, orders);
    if (walk.run()) {
      walk.changeGraph();
      return true;
    }
    if (attempt != kAmbitiousAttempts) continue;
    for (Candidate* object : candidates.all()) object->budget = -1;
  }
  return hasReleased;
}

}  // namespace tosca::jit
