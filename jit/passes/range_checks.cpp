// Range check elimination, by loop predication. An index that is linear in a loop's counter lies between its first and
// its last value, so checking those two before the loop does for every round. If the new guards pass, every check that
// they replace would have passed. If one fails, the interpreter runs the loop, and throws in the right round.
//
//   for (i = start; i < limit; i++)   becomes   Guard start >= 0; Guard limit <= length
//     Guard i <u length                         for (i = start; i < limit; i++)
//                                                 Anchor
//
// The check becomes an anchor, since what depended on it is now safe only where the loop's own test has passed.
#include "jit/passes/loops.h"

namespace tosca::jit {

using classfile::Opcode;

namespace {

// With fewer rounds, checking ranges ahead costs more than it saves.
constexpr float kLeastRounds = 2.5F;
// Each takes a walk over the loop.
constexpr uint32_t kMostCounters = 8;

// An induction variable: it goes from `start` in steps of `stride`, and is tested against `limit` in each round.
struct Counter {
  Node* phi;
  Node* start;
  int64_t stride;
  Node* limit;
  Condition condition;  // counter <condition> limit
  Block* body;          // wherever this dominates, the counter has passed the test

  bool rises() const { return stride > 0; }
  // Its last value is at most this far from the limit.
  int64_t slack() const {
    if (condition == Condition::kLessOrEqual || condition == Condition::kGreaterOrEqual) return 0;
    return rises() ? -1 : 1;
  }
};

// scale * counter + factor * offset + constant, where the offset is invariant or null.
struct Linear {
  int64_t scale = 1;
  int64_t factor = 0;
  Node* offset = nullptr;
  int64_t constant = 0;

  bool isCounter() const { return scale == 1 && offset == nullptr && constant == 0; }
};

// The constant that `value` adds to the phi; zero if it is anything else.
int64_t leadOver(const Node* phi, const Node* value) {
  bool adds = value->op == Op::kAdd && resolve(value->inputs[0]) == phi && value->inputs[1]->op == Op::kConstant;
  return adds ? value->inputs[1]->bits : 0;
}

class RangeCheckRemover {
 public:
  explicit RangeCheckRemover(Preheader& preheader) : preheader_(preheader), loop_(preheader.loop()) {}

  void run() {
    bool isWorthIt = loop_.rounds() >= kLeastRounds || preheader_.compilation().stress.oneIn(2);
    if (!isWorthIt || !preheader_.maySpeculate(Reason::kRange)) return;
    for (const Block* block : loop_.blocks) addExitTestOf(block);
    uint32_t counters = 0;
    for (Node* phi : loop_.header->phis) {
      std::optional<Counter> counter = counterOf(phi);
      if (!counter || counters == kMostCounters) continue;
      counters++;
      removeChecks(*counter);
    }
  }

 private:
  // A test that every round must pass to go on, and where it goes on.
  struct ExitTest {
    Comparison stays;
    Block* body;
  };

  void addExitTestOf(const Block* block) {
    const Node* test = block->last();
    if (block->loop != &loop_ || test->op != Op::kBranch || test->test != Test::kInteger) return;
    bool firstStays = loop_.contains(block->successors[0]);
    if (firstStays == loop_.contains(block->successors[1]) || !preheader_.runsEveryRound(block)) return;
    Comparison stays = firstStays ? test->comparison() : !test->comparison();
    stays.left = resolve(stays.left);
    stays.right = resolve(stays.right);
    if (loop_.isInvariant(stays.left)) stays = {stays.right, mirrored(stays.condition), stays.left};
    exitTests_.add({stays, block->successors[firstStays ? 0 : 1]});
  }

  // A phi is a counter if every back edge adds one constant to it, and it moves towards an invariant limit.
  std::optional<Counter> counterOf(Node* phi) const {
    Node* step = resolve(phi->inputs[1]);
    auto isStep = [&](Node* input) { return resolve(input) == step; };
    int64_t stride = phi->type == Type::kInt ? leadOver(phi, step) : 0;
    if (stride == 0 || !std::all_of(phi->inputs.begin() + 1, phi->inputs.end(), isStep)) return std::nullopt;

    for (const auto& [stays, body] : exitTests_) {
      const Condition towards = stride > 0 ? stays.condition : mirrored(stays.condition);
      const bool ends = towards == Condition::kLess || towards == Condition::kLessOrEqual ||
                        (towards == Condition::kNotEqual && std::abs(stride) == 1);
      if (stays.left == phi && ends && loop_.isInvariant(stays.right)) {
        return Counter{phi, resolve(phi->inputs[0]), stride, stays.right, stays.condition, body};
      }
    }
    return std::nullopt;
  }

  // Guards that the form of value + step <condition> bound, computed without overflow.
  void require(Linear form, Node* value, int64_t step, Condition condition, Node* bound) {
    form.constant += form.scale * step;
    // x - 1 < bound is x <= bound, which in the usual loop leaves nothing to compute.
    if (form.constant == -1 && condition == Condition::kLess) {
      form.constant = 0;
      condition = Condition::kLessOrEqual;
    }
    Comparison comparison{value, condition, bound};
    if (!form.isCounter()) {
      Node* sum = preheader_.arithmetic(Op::kMul, preheader_.convert(Opcode::kI2l, value), form.scale);
      if (form.offset != nullptr) {
        Node* offset = preheader_.arithmetic(Op::kMul, preheader_.convert(Opcode::kI2l, form.offset), form.factor);
        sum = preheader_.arithmetic(Op::kAdd, sum, offset);
      }
      sum = preheader_.arithmetic(Op::kAdd, sum, form.constant);
      comparison = {sum, condition, preheader_.convert(Opcode::kI2l, bound)};
    }
    comparison = preheader_.simplify(comparison);
    if (preheader_.decide(comparison) != true) {
      preheader_.guard(comparison, preheader_.trapFor(Reason::kRange));
    }
  }

  // Without these, the counter might wrap around instead of reaching its limit.
  void requireEnd(const Counter& counter) {
    Condition within = counter.rises() ? Condition::kLessOrEqual : Condition::kGreaterOrEqual;
    if (counter.condition == Condition::kNotEqual) require({}, counter.start, 0, within, counter.limit);
    require({}, counter.limit, counter.slack() + counter.stride, within,
            preheader_.intConstant(counter.rises() ? INT32_MAX : INT32_MIN));
  }

  // A longer stride may stop short of the limit, and an index such as i + 1 relies on that. Null if it takes a
  // division.
  Node* lastValueOf(const Counter& counter) {
    const int64_t stride = std::abs(counter.stride);
    if (stride == 1 || !std::has_single_bit(static_cast<uint64_t>(stride))) return nullptr;
    Node* end = preheader_.arithmetic(Op::kAdd, counter.limit, counter.slack());
    Node* distance = counter.rises() ? preheader_.arithmetic(Op::kSub, end, counter.start)
                                     : preheader_.arithmetic(Op::kSub, counter.start, end);
    Node* covered = preheader_.arithmetic(Op::kAnd, distance, -stride);
    return preheader_.arithmetic(counter.rises() ? Op::kAdd : Op::kSub, counter.start, covered);
  }

  // If both ends fit an int, so does all between, and the loop's own arithmetic gives the same.
  void requireAtEnds(const Counter& counter, const Linear& form, Condition condition, Node* bound) {
    auto requireAt = [&](bool isStart, Condition wanted, Node* other) {
      if (isStart) return require(form, counter.start, 0, wanted, other);
      Node* last = form.isCounter() ? nullptr : lastValueOf(counter);
      require(form, last != nullptr ? last : counter.limit, last != nullptr ? 0 : counter.slack(), wanted, other);
    };
    bool startsLowest = counter.rises() == (form.scale > 0);
    auto requireOfLowest = [&](Condition wanted, Node* other) { requireAt(startsLowest, wanted, other); };
    auto requireOfHighest = [&](Condition wanted, Node* other) { requireAt(!startsLowest, wanted, other); };
    if (condition == Condition::kBelow) {
      requireOfLowest(Condition::kGreaterOrEqual, preheader_.intConstant(0));
      requireOfHighest(Condition::kLess, bound);
    } else if (condition == Condition::kLess || condition == Condition::kLessOrEqual) {
      if (!form.isCounter()) requireOfLowest(Condition::kGreaterOrEqual, preheader_.intConstant(INT32_MIN));
      requireOfHighest(condition, bound);
    } else {
      requireOfLowest(condition, bound);
      if (!form.isCounter()) requireOfHighest(Condition::kLessOrEqual, preheader_.intConstant(INT32_MAX));
    }
  }

  // The phi exists only behind the new guards, so it may say of itself what they prove.
  void stateRange(const Counter& counter) {
    const Range start = preheader_.rangeOf(counter.start);
    const Range limit = preheader_.rangeOf(counter.limit);
    const int64_t beyond = counter.slack() + counter.stride;
    const Range range = counter.rises() ? Range{start.low, std::max(start.high, limit.high + beyond)}
                                        : Range{std::min(start.low, limit.low + beyond), start.high};
    const Range known = counter.phi->range;
    // Code that can never run may have facts that contradict each other.
    const Range both{std::max(range.low, known.low), std::min(range.high, known.high)};
    if (both.low <= both.high) counter.phi->range = both;
  }

  void removeChecks(const Counter& counter) {
    bool hasEnd = false;
    for (Block* block : loop_.blocks) {
      if (!counter.body->dominates(block) || !preheader_.isFrequent(block)) continue;
      bool runsAlways = preheader_.runsEveryRound(block);
      for (Node* node : block->nodes) {
        if (node->op != Op::kGuard || node->test != Test::kInteger) continue;
        Comparison check{resolve(node->inputs[0]), node->condition, resolve(node->inputs[1])};
        if (loop_.isInvariant(check.left)) check = {check.right, mirrored(check.condition), check.left};
        const bool isSignedOrder = check.condition >= Condition::kLess;
        if (check.condition != Condition::kBelow && !isSignedOrder) continue;
        std::optional<Linear> form = loop_.isInvariant(check.right) ? formOf(check.left, counter.phi) : std::nullopt;
        if (!form) continue;
        // A branch around the check may well be what keeps an index beside the counter in range.
        if (!runsAlways && !form->isCounter()) continue;
        if (!hasEnd) requireEnd(counter);
        hasEnd = true;
        requireAtEnds(counter, *form, check.condition, check.right);
        node->become(Op::kAnchor);
        node->inputs = {};
        node->resumePoint = nullptr;
      }
    }
    if (hasEnd) stateRange(counter);
  }

  // Works from the outside in, so `scale` is what the rest gets multiplied by.
  std::optional<Linear> formOf(Node* index, const Node* counter) const {
    constexpr int kMostSteps = 8;
    constexpr int64_t kLargestScale = 1 << 16;  // with these two, no sum overflows a long
    Linear form;
    for (int steps = 0; index != counter; steps++) {
      bool adds = index->op == Op::kAdd || index->op == Op::kSub;
      if (steps == kMostSteps || index->type != Type::kInt ||
          !(adds || index->op == Op::kMul || index->op == Op::kShl)) {
        return std::nullopt;
      }
      bool isFirstFixed = adds && loop_.isInvariant(resolve(index->inputs[0]));
      Node* fixed = resolve(index->inputs[isFirstFixed ? 0 : 1]);
      int64_t factor = index->op == Op::kSub && !isFirstFixed ? -form.scale : form.scale;
      if (!adds) {
        if (fixed->op != Op::kConstant) return std::nullopt;
        form.scale *= index->op == Op::kMul ? fixed->bits : int64_t{1} << (fixed->bits & 31);
        if (form.scale == 0 || std::abs(form.scale) > kLargestScale) return std::nullopt;
      } else if (fixed->op == Op::kConstant) {
        form.constant += factor * fixed->bits;
      } else if (loop_.isInvariant(fixed) && form.offset == nullptr) {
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

  Preheader& preheader_;
  const Loop& loop_;
  List<ExitTest> exitTests_;
};

}  // namespace

void removeRangeChecks(Preheader& preheader) { RangeCheckRemover(preheader).run(); }

}  // namespace tosca::jit
