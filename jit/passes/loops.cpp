// Work that a loop repeats for nothing moves to its preheader. A guard can move too: if it fails there, the interpreter
// runs the whole loop, and finds out what really happens.
#include "jit/frontend/builder.h"
#include "jit/passes/passes.h"
#include "runtime/base/flags.h"

namespace tosca::jit {

using classfile::Opcode;

namespace {

// What runs in fewer of the rounds stays where it is.
constexpr float kLeastShare = 0.2F;
// With fewer rounds, checking ranges ahead costs more than it saves.
constexpr float kLeastRounds = 2.5F;

// A value that goes from `start` in steps of `stride`, and wherever `body` dominates has not passed `limit`.
struct Counter {
  Node* phi;
  Node* start;
  int64_t stride;
  Node* limit;
  Condition condition;  // counter <condition> limit
  Block* body;
};

// scale * counter + factor * offset + constant, where the offset is invariant or null.
struct Linear {
  int64_t scale = 1;
  int64_t factor = 0;
  Node* offset = nullptr;
  int64_t constant = 0;

  bool isCounter() const { return scale == 1 && offset == nullptr && constant == 0; }
};

class LoopOptimizer : private Builder {
 public:
  using Builder::Builder;

  void optimize(Loop& loop) {
    loop_ = &loop;
    Block* preheader = loop.preheader();
    entry_ = *std::ranges::find(preheader->nodes, Op::kLoopEntry, &Node::op);
    record_ = &MethodRecord::of(entry_->trap.method);
    Node* jump = preheader->nodes.pop();
    resume({preheader});
    if (flags::HoistLoopInvariants) hoistInvariants();
    if (flags::RangeCheckElimination && mayGuess(Reason::kRange)) {
      for (Node* phi : loop.header->phis) {
        if (std::optional<Counter> counter = counterOf(phi)) removeRangeChecks(*counter);
      }
    }
    preheader->nodes.add(jump);
  }

 private:
  bool mayGuess(Reason reason) const { return compilation_.mayGuess(*record_, entry_->trap.bci, reason); }
  Trap trapFor(Reason reason) const { return {entry_->trap.method, entry_->trap.bci, reason}; }
  bool isFrequent(const Block* block) const {
    return block->loop == loop_ && block->frequency >= kLeastShare * loop_->header->frequency;
  }

  // ---- Invariants ----

  void hoistInvariants() {
    writesAnything_ = writesElements_ = false;
    written_.truncate(0);
    testedArrays_.truncate(0);
    tested_ = graph_.newMark();
    for (const Block* block : loop_->blocks) {
      for (const Node* node : block->nodes) {
        writesAnything_ |= writesAnything(node);
        writesElements_ |= node->is(Node::kWritesElements);
        if (node->op == Op::kStore && !written_.contains(node->access.location)) written_.add(node->access.location);
      }
    }
    for (Block* block : loop_->blocks) {
      bool mayMove = isFrequent(block);
      block->nodes.removeIf([&](Node* node) {
        for (Node*& input : node->inputs) input = resolve(input);
        if (mayMove && tryHoisting(node)) return true;
        if (node->op == Op::kGuard || node->op == Op::kBranch) noteTest(node);
        return false;
      });
    }
  }

  static bool writesAnything(const Node* node) {
    return node->is(Node::kOrdered) || node->op == Op::kCall || node->op == Op::kLock ||
           (node->op == Op::kStore && node->access.location == kAnywhere);
  }

  // A load or a division may be safe only because of a test before it, and no edge says which. So whatever a test that
  // stays in the loop has looked at is not touched outside it.
  void noteTest(const Node* test) {
    bool comparesObjects = test->inputs[0]->type == Type::kReference && !test->inputs[1]->isConstant(0);
    if (comparesObjects) return;
    // A test of constants is left when a phi has become one after parsing.
    bool isOfConstants = test->inputs[0]->isConstant() && test->inputs[1]->isConstant();
    for (Node* input : test->inputs) {
      if (input->op == Op::kLoad && input->access.location == kLengthLocation) testedArrays_.add(input->inputs[0]);
      while (isOfConstants || input->op != Op::kConstant) {
        input->mark = tested_;
        if (input->op != Op::kLoad || input->access.location != kMetadataLocation) break;
        input = resolve(input->inputs[0]);
      }
    }
  }

  bool isTested(const Node* node) const { return node->mark == tested_; }
  bool hasTestedInput(const Node* node) const {
    return std::ranges::any_of(node->inputs, [&](const Node* input) { return isTested(input); });
  }

  bool mayHoistLoad(const Node* load) const {
    Location location = load->access.location;
    if (load->is(Node::kOrdered | Node::kUnique) || location == kAnywhere || hasTestedInput(load)) return false;
    if (location == kLengthLocation || location == kMetadataLocation) return true;
    if (written_.contains(location) || (writesAnything_ && !load->is(Node::kFinal))) return false;
    if (isField(location)) return true;
    Node* array = load->inputs[0];
    bool isLengthTested =
        array->op == Op::kNewArray ? isTested(resolve(array->inputs[0])) : testedArrays_.contains(array);
    return !writesElements_ && !isLengthTested;
  }

  bool tryHoisting(Node* node) {
    if (!node->isPure() && node->op != Op::kLoad && node->op != Op::kGuard) return false;
    if (!std::ranges::all_of(node->inputs, [&](const Node* input) { return loop_->isInvariant(input); })) return false;
    if (node->op == Op::kGuard) {
      Reason reason = loop_->runsEveryRound(node->block) ? Reason::kInvariant : Reason::kOccasionalInvariant;
      if (!mayGuess(reason) || !mayGuess(Reason::kInvariant)) return false;
      if (node->test == Test::kStorable && hasTestedInput(node)) return false;
      node->state = entry_->state;
      node->trap = trapFor(reason);
    } else if (node->op == Op::kLoad) {
      if (!mayHoistLoad(node)) return false;
    } else if (hasTestedInput(node)) {
      if (node->op == Op::kDiv || node->op == Op::kRem || node->op == Op::kIntrinsic) return false;
      if (node->range.low > INT32_MIN) node->mark = tested_;  // its range may rest on the test
    }
    Node* twin = findTwin(node);
    if (twin == nullptr) {
      append(node);
    } else if (node->op != Op::kGuard) {
      node->replacement = twin;
    }
    return true;
  }

  // The parser forgot memory at the loop's header, so the same value is often at hand just before it.
  Node* findTwin(const Node* node) const {
    int budget = 64;
    bool readsMemory = node->op == Op::kLoad && node->access.location > kMetadataLocation;
    for (const Block* block = path_.block; budget > 0; block = block->predecessors[0]) {
      for (uint32_t i = block->nodes.size(); i-- > 0 && budget-- > 0;) {
        Node* other = block->nodes[i];
        if (other->isLike(*node) && !other->is(Node::kOrdered | Node::kUnique)) return other;
        bool overlaps = other->op == Op::kStore && other->access.location == node->access.location;
        if (readsMemory && (overlaps || writesAnything(other) || other->is(Node::kWritesElements))) return nullptr;
      }
      if (block->predecessors.size() != 1) break;
    }
    return nullptr;
  }

  // ---- Range checks ----

  std::optional<Counter> counterOf(Node* phi) const {
    Node* step = resolve(phi->inputs[1]);
    if (phi->type != Type::kInt || step->op != Op::kAdd || resolve(step->inputs[0]) != phi) return std::nullopt;
    auto isStep = [&](Node* input) { return resolve(input) == step; };
    if (step->inputs[1]->op != Op::kConstant || !std::all_of(phi->inputs.begin() + 1, phi->inputs.end(), isStep)) {
      return std::nullopt;
    }
    int64_t stride = step->inputs[1]->bits;

    for (const Block* block : loop_->blocks) {
      const Node* test = block->last();
      if (block->loop != loop_ || test->op != Op::kBranch || test->test != Test::kInteger) continue;
      bool firstStays = loop_->contains(block->successors[0]);
      if (firstStays == loop_->contains(block->successors[1])) continue;
      Comparison stays = firstStays ? test->comparison() : !test->comparison();
      if (stays.right == phi) stays = {phi, mirrored(stays.condition), stays.left};
      if (stays.left != phi || !loop_->isInvariant(stays.right) || !loop_->runsEveryRound(block)) continue;
      Condition towards = stride > 0 ? stays.condition : mirrored(stays.condition);
      if (towards == Condition::kLess || towards == Condition::kLessOrEqual ||
          (towards == Condition::kNotEqual && std::abs(stride) == 1)) {
        Block* body = block->successors[firstStays ? 0 : 1];
        return Counter{phi, resolve(phi->inputs[0]), stride, stays.right, stays.condition, body};
      }
    }
    return std::nullopt;
  }

  // Guards that the form of value + step <condition> bound, computed without overflow.
  void require(Linear form, Node* value, int64_t step, Condition condition, Node* bound) {
    form.constant += form.scale * step;
    if (form.constant == -1 && condition == Condition::kLess) {
      form.constant = 0;
      condition = Condition::kLessOrEqual;
    }
    Comparison comparison{value, condition, bound};
    if (!form.isCounter()) {
      Node* sum = arithmetic(Op::kMul, convert(Opcode::kI2l, value), form.scale);
      if (form.offset != nullptr)
        sum = arithmetic(Op::kAdd, sum, arithmetic(Op::kMul, convert(Opcode::kI2l, form.offset), form.factor));
      comparison = {arithmetic(Op::kAdd, sum, form.constant), condition, convert(Opcode::kI2l, bound)};
    }
    comparison = simplify(comparison);
    if (decide(comparison) != true) guard(comparison, entry_->state, trapFor(Reason::kRange));
  }

  void removeRangeChecks(const Counter& counter) {
    if (loop_->header->frequency < kLeastRounds * loop_->preheader()->frequency) return;
    bool rises = counter.stride > 0;
    bool isInclusive = counter.condition == Condition::kLessOrEqual || counter.condition == Condition::kGreaterOrEqual;
    // The counter's last value is at most this far from the limit.
    int64_t slack = isInclusive ? 0 : (rises ? -1 : 1);
    bool isBounded = false;
    auto bound = [&] {
      if (std::exchange(isBounded, true)) return;
      Condition within = rises ? Condition::kLessOrEqual : Condition::kGreaterOrEqual;
      if (counter.condition == Condition::kNotEqual) require({}, counter.start, 0, within, counter.limit);
      require({}, counter.limit, slack + counter.stride, within, intConstant(rises ? INT32_MAX : INT32_MIN));
    };

    for (Block* block : loop_->blocks) {
      if (!isFrequent(block) || !counter.body->dominates(block)) continue;
      bool runsAlways = loop_->runsEveryRound(block);
      block->nodes.removeIf([&](Node* node) {
        if (node->op != Op::kGuard || node->test != Test::kInteger) return false;
        Comparison check{resolve(node->inputs[0]), node->condition, resolve(node->inputs[1])};
        if (loop_->isInvariant(check.left)) check = {check.right, mirrored(check.condition), check.left};
        std::optional<Linear> form = loop_->isInvariant(check.right) ? formOf(check.left, counter.phi) : std::nullopt;
        if (!form) return false;
        bool isPlain = form->isCounter();
        // A branch around the check may well be what keeps an index beside the counter in range.
        if (!runsAlways && !isPlain) return false;
        if (check.condition != Condition::kBelow && check.condition < Condition::kLess) return false;

        // If both ends fit an int, so does all between, and the loop's own arithmetic gives the same.
        auto requireAt = [&](bool isStart, Condition condition, Node* other) {
          require(*form, isStart ? counter.start : counter.limit, isStart ? 0 : slack, condition, other);
        };
        bool startsLowest = rises == (form->scale > 0);
        auto requireOfLowest = [&](Condition condition, Node* other) { requireAt(startsLowest, condition, other); };
        auto requireOfHighest = [&](Condition condition, Node* other) { requireAt(!startsLowest, condition, other); };
        bound();
        if (check.condition == Condition::kBelow) {
          requireOfLowest(Condition::kGreaterOrEqual, intConstant(0));
          requireOfHighest(Condition::kLess, check.right);
        } else if (check.condition == Condition::kLess || check.condition == Condition::kLessOrEqual) {
          if (!isPlain) requireOfLowest(Condition::kGreaterOrEqual, intConstant(INT32_MIN));
          requireOfHighest(check.condition, check.right);
        } else {
          requireOfLowest(check.condition, check.right);
          if (!isPlain) requireOfHighest(Condition::kLessOrEqual, intConstant(INT32_MAX));
        }
        return true;
      });
    }
  }

  // Works from the outside in, so `scale` is what the rest gets multiplied by.
  std::optional<Linear> formOf(Node* index, const Node* counter) const {
    constexpr int kMostSteps = 8;
    constexpr int64_t kLargestScale = 1 << 16;
    Linear form;
    for (int steps = 0; index != counter; steps++) {
      bool adds = index->op == Op::kAdd || index->op == Op::kSub;
      if (steps == kMostSteps || index->type != Type::kInt || !(adds || index->op == Op::kMul || index->op == Op::kShl))
        return std::nullopt;
      bool isFirstFixed = adds && loop_->isInvariant(resolve(index->inputs[0]));
      Node* fixed = resolve(index->inputs[isFirstFixed ? 0 : 1]);
      int64_t factor = index->op == Op::kSub && !isFirstFixed ? -form.scale : form.scale;
      if (!adds) {
        if (fixed->op != Op::kConstant) return std::nullopt;
        form.scale *= index->op == Op::kMul ? fixed->bits : int64_t{1} << (fixed->bits & 31);
        if (form.scale == 0 || std::abs(form.scale) > kLargestScale) return std::nullopt;
      } else if (fixed->op == Op::kConstant) {
        form.constant += factor * fixed->bits;
      } else if (loop_->isInvariant(fixed) && form.offset == nullptr) {
        form.offset = fixed;
        form.factor = factor;
      } else {
        return std::nullopt;
      }
      if (index->op == Op::kSub && isFirstFixed) form.scale = -form.scale;
      index = resolve(index->inputs[isFirstFixed ? 1 : 0]);
    }
    return form;
  }

  Loop* loop_ = nullptr;
  Node* entry_ = nullptr;
  MethodRecord* record_ = nullptr;
  bool writesAnything_ = false;
  bool writesElements_ = false;
  List<Location> written_;
  uint32_t tested_ = 0;
  List<Node*> testedArrays_;
};

}  // namespace

bool optimizeLoops(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  if (!graph.loops.empty()) {
    LoopOptimizer optimizer(compilation);
    for (Loop* loop : graph.loops) optimizer.optimize(*loop);
  }
  bool hadEntries = false;
  for (Block* block : graph.blocks) {
    if (block->last()->op != Op::kGoto) continue;
    uint32_t before = block->nodes.size();
    block->nodes.removeIf([](const Node* node) { return node->op == Op::kLoopEntry; });
    hadEntries |= block->nodes.size() != before;
  }
  return hadEntries;
}

}  // namespace tosca::jit
