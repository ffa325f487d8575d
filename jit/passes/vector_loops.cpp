#include "jit/passes/vector_loops.h"

#include "runtime/objects/known.h"

namespace tosca::jit {

using classfile::Opcode;

namespace {

// With fewer rounds, starting the vectors costs more than they save: in the profile, and at one entry.
constexpr float kLeastUsualRounds = 12;
constexpr int64_t kLeastRounds = 8;
// A few microseconds' worth.
constexpr int64_t kRoundsBetweenPolls = 1 << 16;
constexpr int64_t kUnlimited = INT64_MAX;  // which no limit comes to
constexpr float kLikely = 0.95F;

class VectorLoopBuilder {
 public:
  VectorLoopBuilder(Builder& build, Copies& copies, const VectorPlan& plan)
      : build_(build), graph_(build.compilation().graph), copies_(copies), plan_(plan), shape_(*plan.shape) {}

  bool run(ValueList& phis) {
    build_.origin = shape_.loop.entry()->origin;
    enterRound(phis);
    countPlainRounds();
    const int64_t least = build_.compilation().stress.oneIn(2) ? 1 : kLeastRounds;
    Path* ways = build_.branchOff({rounds_, Condition::kLess, longConstant(least)}, 1 - kLikely);
    if (ways != nullptr) ways->frame.stack = phis;
    const bool isUsed = build_.isAlive();
    if (isUsed) buildLoop(phis, ways);
    build_.merge(ways);
    phis = build_.mergeLists(ways, &AbstractFrame::stack);
    if (isUsed) markEntry(phis);
    return isUsed;
  }

 private:
  Node* longConstant(int64_t value) { return graph_.constant(Type::kLong, value); }
  Node* widen(Node* value) { return value->type == Type::kLong ? value : build_.convert(Opcode::kI2l, value); }
  const List<Node*>& oldPhis() const { return shape_.loop.header->phis; }

  // ---- The values of one round ----

  Node* valueOf(Node* old) { return shape_.loop.isInvariant(old) ? copies_.of(old) : values_[old]; }

  // Works out the linear values of the round that starts with those phis. cleanUp() drops what is not used.
  void enterRound(const ValueList& phis) {
    for (uint32_t i = 0; i < oldPhis().size(); i++) values_[oldPhis()[i]] = phis[i];
    for (const Node* old : shape_.linearValues) {
      Node* value = valueOf(old->inputs[0]);
      if (old->op == Op::kConvert) {
        value = build_.convert(old->opcode, value);
      } else if (old->op == Op::kNeg) {
        value = build_.negate(value);
      } else if (!old->isNarrowing()) {
        value = build_.arithmetic(old->op, value, valueOf(old->inputs[1]));
      }
      values_[old] = value;
    }
  }

  // From the start of its array, in bytes.
  Node* offsetOf(const Stream& stream) {
    const Access& access = stream.access->access;
    return build_.arithmetic(Op::kAdd, build_.arithmetic(Op::kShl, widen(valueOf(stream.index())), access.scale),
                             access.offset);
  }

  FrameState* stateAt(const ValueList& phis) {
    for (uint32_t i = 0; i < oldPhis().size(); i++) copies_.set(oldPhis()[i], phis[i]);
    FrameState* state = copies_.of(shape_.loop.header->find(Op::kPoll)->state);
    copies_.setClones(copies_.clones());  // the next who asks has other phis
    return state;
  }

  void markEntry(const ValueList& phis) { build_.append(Op::kLoopEntry, Type::kVoid)->state = stateAt(phis); }

  // ---- How many rounds are plain ----

  void countPlainRounds() {
    rounds_ = longConstant(kUnlimited);
    for (const Comparison& limit : shape_.limits) {
      obey({valueOf(limit.left), limit.condition, valueOf(limit.right), limit.test}, *shape_.stepOf(limit.left));
    }
    for (const Stream& stream : shape_.streams) {
      if (stream.isSpeculative) keepWithinArray(stream);
      // A fault in native memory gives up the rounds, which is too late after a store.
      if (stream.access->faultGuard != nullptr && !shape_.mayFault) require(!build_.isNull(valueOf(stream.base())));
      for (const Stream* earlier = shape_.streams.begin(); earlier != &stream; earlier++) keepOrder(*earlier, stream);
    }
  }

  Node* choose(const Comparison& comparison, Node* ifTrue, Node* ifFalse) {
    return ifTrue == ifFalse ? ifTrue : build_.select(comparison, ifTrue, ifFalse);
  }
  void require(const Comparison& comparison) { rounds_ = choose(comparison, rounds_, longConstant(0)); }

  // `passes` is the test of the first round. Each round adds `step` to its left side.
  void obey(const Comparison& passes, int64_t step) {
    const auto [value, condition, bound, test] = passes;
    if (step == 0) return require(passes);
    const bool rises = step > 0;
    switch (condition) {
      case Condition::kNotEqual: return stopAt(value, step, bound, /*isIncluded=*/false);
      case Condition::kBelow:
      case Condition::kBelowOrEqual: {
        Node* zero = graph_.constant(value->type, 0);
        const bool isIncluded = condition == Condition::kBelowOrEqual;
        if (rises) {
          require({value, Condition::kGreaterOrEqual, zero});
          return stopAt(value, step, bound, isIncluded);
        }
        require({value, isIncluded ? Condition::kLessOrEqual : Condition::kLess, bound});
        return stopAt(value, step, zero, true);
      }
      default: break;
    }
    const Condition towards = rises ? condition : mirrored(condition);
    if (towards == Condition::kLess || towards == Condition::kLessOrEqual) {
      return stopAt(value, step, bound, towards == Condition::kLessOrEqual);
    }
    // It moves away from the bound, so only wrapping around can make it fail later.
    require(passes);
    const Range all = rangeOfType(value->type);
    stopAt(value, step, graph_.constant(value->type, rises ? all.high : all.low), true);
  }

  // Allows only the rounds in which the value has not passed the bound. A count below zero is as good as zero.
  void stopAt(Node* value, int64_t step, Node* bound, bool isIncluded) {
    Node* low = step > 0 ? value : bound;
    Node* high = step > 0 ? bound : value;
    Node* distance = build_.arithmetic(Op::kSub, widen(high), widen(low));
    if (value->type == Type::kLong) {  // then it may have overflowed
      require({low, Condition::kLessOrEqual, high});
      distance = choose({distance, Condition::kBelow, longConstant(INT32_MAX)}, distance, longConstant(INT32_MAX));
    }
    const int64_t stride = std::abs(step);
    Node* rounds = build_.arithmetic(Op::kAdd, distance, isIncluded ? stride : stride - 1);
    if (stride > 1) rounds = build_.arithmetic(Op::kDiv, rounds, stride);
    rounds_ = rounds_->isConstant(kUnlimited) ? rounds : choose({rounds, Condition::kLess, rounds_}, rounds, rounds_);
  }

  void keepWithinArray(const Stream& stream) {
    Node* array = valueOf(stream.base());
    const Type element = stream.access->access.type;
    const bool isArray = build_.isKnownInstance(array, primitiveArrayClass(element)) ||
                         (element == Type::kByte && build_.isKnownInstance(array, primitiveArrayClass(Type::kBoolean)));
    if (!isArray || !build_.isNonNull(array)) {
      rounds_ = longConstant(0);
      return;
    }
    assert(stream.access->access.offset == gc::kElementsOffset && "its index is all that says where it is");
    obey({valueOf(stream.index()), Condition::kBelow, build_.lengthOf(array)}, shape_.direction);
  }

  // Vectors make the earlier access for all their rounds, and then the later. That is the wrong order if the later one
  // is ahead by less than a vector, so that the earlier one comes to its element in one of those rounds.
  void keepOrder(const Stream& earlier, const Stream& later) {
    const bool mayMeet =
        earlier.isUnsafe() || later.isUnsafe() || earlier.access->access.aliasClass == later.access->access.aliasClass;
    if (!mayMeet || (!earlier.isStore() && !later.isStore())) return;
    Node* ifSameArray = longConstant(0);
    if (earlier.width() == later.width()) {
      const bool isConstant =
          earlier.indexRoot == later.indexRoot && earlier.access->access.scale == later.access->access.scale;
      Node* lead = isConstant ? longConstant(later.bytesPastRoot - earlier.bytesPastRoot)
                              : build_.arithmetic(Op::kSub, offsetOf(later), offsetOf(earlier));
      lead = build_.arithmetic(Op::kAdd, build_.arithmetic(Op::kMul, lead, shape_.direction), -1);
      // A file may be mapped twice, and then one byte has two addresses, which are whole pages apart.
      const bool mayBeMapped = earlier.access->faultGuard != nullptr && later.access->faultGuard != nullptr;
      if (mayBeMapped) lead = build_.arithmetic(Op::kAnd, lead, kPageBytes - 1);
      Node* vectorBytes = longConstant(plan_.program.lanes * later.width() - 1);
      ifSameArray = choose({lead, Condition::kBelow, vectorBytes}, longConstant(0), rounds_);
    }
    rounds_ = choose({valueOf(earlier.base()), Condition::kEqual, valueOf(later.base())}, ifSameArray, rounds_);
  }

  // ---- The loop ----

  void buildLoop(const ValueList& entryPhis, Path*& exits) {
    const uint32_t place = oldPhis().size();  // of the rounds that are left, after the phis
    markEntry(entryPhis);
    AbstractFrame entry;
    entry.stack = entryPhis;
    entry.stack.set(place, rounds_);
    Block* header = build_.openLoop(1);
    AbstractFrame inside;
    for (uint32_t i = 0; i < place; i++) {
      inside.stack.set(i, graph_.addPhi(header, oldPhis()[i]->type));
      inside.stack[i]->range = oldPhis()[i]->range;
    }
    Node* left = graph_.addPhi(header, Type::kLong);
    inside.stack.set(place, left);
    build_.append(Op::kPoll, Type::kVoid)->state = stateAt(inside.stack);

    enterRound(inside.stack);
    Node* most = longConstant(build_.compilation().stress.oneIn(2) ? 3 * plan_.program.lanes + 1 : kRoundsBetweenPolls);
    Node* done = appendRounds(choose({left, Condition::kLess, most}, left, most));
    ValueList next = advancePhis(done);
    if (!shape_.finalNodes.empty()) {
      Path* ways = build_.forceBranch({done, Condition::kEqual, longConstant(0)}, 1 - kLikely);
      for (const Node* old : shape_.finalNodes) appendFinal(old, next);
      build_.suspend(ways);
      build_.merge(ways);
    }

    // Fewer rounds than the most are the last ones, or a test has stopped them.
    Path* again = build_.forceBranch({done, Condition::kEqual, most}, 1 - kLikely);
    build_.suspend(exits)->frame.stack = next;
    build_.resume(*again);
    next.set(place, build_.arithmetic(Op::kSub, left, done));
    Path* backEdge = nullptr;
    build_.suspend(backEdge)->frame.stack = next;
    build_.closeLoop(header, backEdge, entry, inside);
  }

  Node* appendRounds(Node* count) {
    List<Node*> inputs;
    inputs.add(count);
    for (const Stream* stream : shape_.pointers) {
      inputs.add(valueOf(stream->base()));
      inputs.add(offsetOf(*stream));
    }
    for (Node* scalar : plan_.scalars) inputs.add(valueOf(scalar));
    Node* rounds = graph_.newNode(Op::kVectorRounds, Type::kLong, {inputs.begin(), inputs.size()});
    rounds->vectorProgram = &plan_.program;
    rounds->range = {0, kRoundsBetweenPolls};
    return build_.append(rounds);
  }

  ValueList advancePhis(Node* done) {
    ValueList next;
    // All come as bits first, so that none is put in the register of another.
    List<Node*> results;
    for (const Reduction& reduction : shape_.reductions) {
      results.add(build_.append(Op::kReduced, carrierOf(reduction.phi->type)));
      results.back()->vectorRegister = plan_.program.results[results.size() - 1]->reg;
    }
    for (uint32_t i = 0; i < results.size(); i++) {
      const Reduction& reduction = shape_.reductions[i];
      Node* result = build_.moveBits(reduction.phi->type, results[i]);
      if (reduction.start != reduction.phi) result = build_.arithmetic(Op::kMul, result, valueOf(reduction.phi));
      next.set(oldPhis().indexOf(reduction.phi), result);
    }
    for (Node* phi : shape_.inductions) {
      Node* rounds = phi->type == Type::kLong ? done : build_.convert(Opcode::kL2i, done);
      Node* distance = build_.arithmetic(Op::kMul, rounds, *shape_.stepOf(phi));
      next.set(oldPhis().indexOf(phi), build_.arithmetic(Op::kAdd, valueOf(phi), distance));
    }
    return next;
  }

  // As the last of the rounds would have.
  void appendFinal(const Node* old, const ValueList& next) {
    Node* object = valueOf(old->inputs[0]);
    if (old->op == Op::kKeepAlive) {
      build_.append(Op::kKeepAlive, Type::kVoid, {object});
      return;
    }
    const uint32_t place = std::ranges::find(oldPhis(), old->storedValue(), LoopShape::nextValueOf) - oldPhis().begin();
    build_.store(object, nullptr, old->access, next[place], old->flags & Node::kAccessModes);
  }

  Builder& build_;
  Graph& graph_;
  Copies& copies_;
  const VectorPlan& plan_;
  LoopShape& shape_;
  PointerMap<Node*> values_;  // of the loop's linear values and phis, in the current round
  Node* rounds_ = nullptr;    // a long
};

}  // namespace

const VectorPlan* planVectorLoop(Compilation& compilation, const Loop& loop) {
  const bool isSmall = flags::MaxVectorSize < kLargestVectorBytes || compilation.stress.oneIn(4);
  if (!flags::VectorizeLoops || flags::MaxVectorSize < kLargestVectorBytes / 2 || !__builtin_cpu_supports("avx2") ||
      ((loop.rounds() < kLeastUsualRounds || loop.header->isCold) && !Stress::isOn())) {
    return nullptr;
  }
  LoopShape* shape = LoopShape::of(compilation.graph, loop);
  return shape != nullptr ? planVectors(*shape, isSmall ? kLargestVectorBytes / 2 : kLargestVectorBytes) : nullptr;
}

bool buildVectorLoop(Builder& build, Copies& copies, const VectorPlan& plan, ValueList& phis) {
  return VectorLoopBuilder(build, copies, plan).run(phis);
}

}  // namespace tosca::jit
