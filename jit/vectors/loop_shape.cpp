#include "jit/vectors/loop_shape.h"

#include "jit/graph/vector_program.h"

namespace tosca::jit {

using classfile::Opcode;

namespace {

// These keep the time for a loop bounded, although branches are followed along every path.
constexpr uint32_t kMostBlocks = 16;
constexpr uint32_t kMostInstructions = 100;
// With no step or displacement above this, no product or sum of them overflows.
constexpr int64_t kLargestStep = 1 << 16;

bool isSmallConstant(const Node* node) {
  return node->op == Op::kConstant && node->range.isWithin({-kLargestStep, kLargestStep});
}

// Null stands for native memory.
bool isBuffer(Node* base) {
  const Class* type = declaredClassOf(base);
  return base->isConstant(0) || (type != nullptr && type->kind == gc::Shape::Kind::kPrimitiveArray);
}

}  // namespace

LoopShape* LoopShape::of(Graph& graph, const Loop& loop) {
  if (loop.header->predecessors.size() != 2 || loop.blocks.size() > kMostBlocks) return nullptr;
  if (loop.header->nodes[0]->op != Op::kPoll) return nullptr;  // so its state has only phis and invariants
  auto* shape = make<LoopShape>(graph, loop);
  return shape->analyse() ? shape : nullptr;
}

bool LoopShape::analyse() {
  for (Node* phi : loop.header->phis) {
    if (phi->type == Type::kReference) return false;
    const Node* next = nextValueOf(phi);
    if (next->op == Op::kAdd && !isFloating(phi->type) && next->inputs[0] == phi && isSmallConstant(next->inputs[1])) {
      notes_[phi].step = next->inputs[1]->bits;
      inductions.add(phi);
    } else {
      notes_[phi].readsReduction = true;
    }
  }
  for (const Block* block : loop.blocks) {
    if (block->loop != &loop) return false;
    for (Node* phi : block != loop.header ? block->phis : List<Node*>{}) {
      Node* meaning = phi->type != Type::kReference ? chooseInput(phi, block->dominator) : nullptr;
      if (meaning == nullptr) return false;
      notes_[phi].meaning = meaning;
    }
    const bool runsEveryRound = block->dominates(loop.header->predecessors[1]);
    for (Node* node : block->nodes) {
      if (!node->has(Traits::kMarker) && node->op != Op::kGoto) size++;
      if (size > kMostInstructions || !addNode(node, runsEveryRound)) return false;
    }
  }
  for (Node* phi : loop.header->phis) {
    if (!stepOf(phi) && !addReduction(phi)) return false;
  }
  auto isNative = [](const Stream& stream) { return stream.access->faultGuard != nullptr; };
  const Stream* store = std::ranges::find_if(streams, &Stream::isStore);
  mayFault = std::ranges::any_of(streams, isNative) &&
             (store == streams.end() || std::none_of(store + 1, static_cast<const Stream*>(streams.end()), isNative));
  for (Stream& stream : streams) {
    stream.isSpeculative |= !stream.isStore() && !dataTests.empty();
    if (stream.isSpeculative && stream.isUnsafe()) return false;  // it has no bounds to test
  }
  if (direction == 0) direction = 1;
  return (!streams.empty() || !reductions.empty()) && assignPointers();
}

bool LoopShape::addNode(Node* node, bool runsEveryRound) {
  if (node->is(Node::kOrdered)) return false;
  switch (node->op) {
    case Op::kPoll:
    case Op::kGoto:
    case Op::kAnchor:
    case Op::kCheckpoint: return true;
    case Op::kLoad: return addStream(node, runsEveryRound);
    case Op::kStore:
      return isField(node->access.aliasClass) ? addFinalStore(node, runsEveryRound) : addStream(node, runsEveryRound);
    case Op::kKeepAlive: finalNodes.add(node); return loop.isInvariant(node->inputs[0]);
    case Op::kGuard: return addTest(node->comparison(), node->block);
    case Op::kBranch: {
      if (branchesWithin(node->block)) return true;  // the phis where its sides meet do its work
      return addTest(loop.contains(node->block->successors[0]) ? node->comparison() : !node->comparison(), node->block);
    }
    default: break;
  }
  if (!node->has(Traits::kPure) && node->op != Op::kPin) return false;
  const std::optional<int64_t> step = computeStep(node);
  if (step && std::abs(*step) <= kLargestStep) {
    notes_[node].step = step;
    linearValues.add(node);
    // An int that wraps around is still linear as an int, but not once it is widened. No int fails this limit, but
    // like any limit it ends the rounds before its value wraps around.
    if (node->op == Op::kConvert && node->opcode == Opcode::kI2l && *step != 0) {
      limits.add({node->inputs[0], Condition::kLessOrEqual, graph_.intConstant(INT32_MAX)});
    }
  }
  const bool reads = std::ranges::any_of(node->inputs, [&](Node* input) { return readsReduction(input); });
  notes_[node].readsReduction = reads;
  return true;
}

// ---- Linear values ----

std::optional<int64_t> LoopShape::stepOf(const Node* value) {
  return loop.isInvariant(value) ? std::optional<int64_t>(0) : notes_[value].step;
}

std::optional<int64_t> LoopShape::computeStep(const Node* node) {
  if (node->type != Type::kInt && node->type != Type::kLong) return std::nullopt;
  if (node->inputs.empty() ||
      !std::ranges::all_of(node->inputs, [&](Node* input) { return stepOf(input).has_value(); })) {
    return std::nullopt;
  }
  const int64_t left = *stepOf(node->inputs[0]);
  const Node* right = node->inputs.back();
  switch (node->op) {
    case Op::kPin:
    case Op::kNarrow: return left;
    case Op::kNeg: return -left;
    case Op::kAdd: return left + *stepOf(right);
    case Op::kSub: return left - *stepOf(right);
    case Op::kMul:
      if (isSmallConstant(right)) return left * right->bits;
      break;
    case Op::kShl:
      if (right->op == Op::kConstant && right->range.isWithin({0, 16})) return left << right->bits;
      break;
    case Op::kAnd:  // a test of alignment looks at bits that no step reaches
      if (isSmallConstant(right) && right->bits >= 0 &&
          left % static_cast<int64_t>(std::bit_ceil<uint64_t>(right->bits + 1)) == 0)
        return 0;
      break;
    case Op::kConvert:
      if (node->opcode == Opcode::kI2l || node->opcode == Opcode::kL2i) return left;
      break;
    default: break;
  }
  return std::nullopt;
}

// A limit counts for every round, also if only some make its test. That may only leave more rounds to the loop itself.
bool LoopShape::addTest(Comparison passes, const Block* block) {
  if (passes.test >= Test::kSubtype) return false;
  if (stepOf(passes.left) == 0 && passes.test == Test::kInteger) {
    passes = {passes.right, mirrored(passes.condition), passes.left};
  }
  const std::optional<int64_t> step = stepOf(passes.left);
  const bool endsAtBound = passes.test == Test::kInteger && passes.condition != Condition::kEqual &&
                           passes.condition != Condition::kAbove && passes.condition != Condition::kAboveOrEqual;
  if (step && stepOf(passes.right) == 0 && (*step == 0 || endsAtBound)) {
    limits.add(passes);
    return true;
  }
  // A round that does not come to the test passes too.
  Node* const yes = graph_.intConstant(1);
  Node* const no = graph_.intConstant(0);
  for (; block != loop.header; block = block->dominator) {
    const Block* from = block->predecessors[0];
    if (block->predecessors.size() > 1 || !branchesWithin(from)) continue;
    const Comparison comes = from->successors[0] == block ? from->last()->comparison() : !from->last()->comparison();
    passes = {newSelect(comes, newSelect(passes, yes, no), yes), Condition::kNotEqual, no};
  }
  dataTests.add(passes);
  return std::ranges::none_of(streams, &Stream::isStore) && !readsReduction(passes.left) &&
         !readsReduction(passes.right);
}

// ---- Memory ----

bool LoopShape::addStream(Node* node, bool runsEveryRound) {
  const Access& access = node->access;
  const bool isStore = node->op == Op::kStore;
  if (node->inputs.size() != (isStore ? 3 : 2)) return false;
  // Null needs no write barrier.
  const bool clears = isStore && node->storedValue()->isConstant(0) && isElement(access.aliasClass);
  if (access.type == Type::kReference && !clears) return false;
  Stream stream{node, node->inputs[1], access.offset, !runsEveryRound};
  const bool isOfArray = stream.isUnsafe() ? isBuffer(stream.base()) : isElement(access.aliasClass);
  if (!isOfArray || !loop.isInvariant(stream.base()) || node->has(Traits::kOrders)) return false;
  // Storing an element's old value again could undo another thread's store.
  if (isStore && (!runsEveryRound || readsReduction(node->storedValue()))) return false;

  const int64_t bytesEachRound = stepOf(stream.index()).value_or(0) << access.scale;
  const int way = bytesEachRound > 0 ? 1 : -1;
  if (bytesEachRound != way * stream.width() || direction == -way) return false;
  direction = way;
  if (const Node* index = stream.index(); index->op == Op::kAdd && isSmallConstant(index->inputs[1])) {
    stream.indexRoot = index->inputs[0];
    stream.bytesPastRoot += index->inputs[1]->bits << access.scale;
  }
  streams.add(stream);
  return true;
}

// The loop loads no field, since a load must be a stream. And no other thread has a right to see the values in between.
bool LoopShape::addFinalStore(Node* store, bool runsEveryRound) {
  auto isStored = [&](const Node* phi) { return nextValueOf(phi) == store->storedValue(); };
  finalNodes.add(store);
  return runsEveryRound && loop.isInvariant(store->inputs[0]) && std::ranges::any_of(loop.header->phis, isStored);
}

bool LoopShape::assignPointers() {
  for (Stream& stream : streams) {
    auto isNear = [&](const Stream* first) {
      return first->base() == stream.base() && first->indexRoot == stream.indexRoot &&
             first->access->access.scale == stream.access->access.scale;
    };
    stream.pointer = std::ranges::find_if(pointers, isNear) - pointers.begin();
    if (stream.pointer == pointers.size()) pointers.add(&stream);
  }
  return pointers.size() <= VectorProgram::kMostPointers;
}

// ---- Branches ----

Node* LoopShape::meaningOf(Node* value) {
  while (value->op == Op::kPhi && notes_[value].meaning != nullptr) value = notes_[value].meaning;
  return value;
}

// What the phi gets if control goes on from that block; null if it cannot reach the phi in this round.
Node* LoopShape::chooseInput(const Node* phi, Block* from) {
  if (from->successors[0] == phi->block) return meaningOf(phi->inputs[phi->block->predecessors.indexOf(from)]);
  Node* sides[2] = {};
  for (uint32_t i = 0; i < std::min(from->successors.size(), 2U); i++) {
    Block* next = from->successors[i];
    if (loop.contains(next) && next->id > from->id && next->id < phi->block->id) sides[i] = chooseInput(phi, next);
  }
  if (sides[0] == nullptr || sides[1] == nullptr || sides[0] == sides[1])
    return sides[0] != nullptr ? sides[0] : sides[1];
  return newSelect(from->last()->comparison(), sides[0], sides[1]);
}

Node* LoopShape::newSelect(Comparison comparison, Node* ifTrue, Node* ifFalse) {
  comparison.left = meaningOf(comparison.left);
  comparison.right = meaningOf(comparison.right);
  Node* select = graph_.newSelect(comparison, ifTrue, ifFalse);
  select->block = loop.header;  // so that it is no invariant; but it is not among the block's nodes
  const bool reads = std::ranges::any_of(select->inputs, [&](Node* input) { return readsReduction(input); });
  notes_[select].readsReduction = reads;
  return select;
}

bool LoopShape::branchesWithin(const Block* block) const {
  return block->last()->op == Op::kBranch && loop.contains(block->successors[0]) && loop.contains(block->successors[1]);
}

// ---- Reductions ----

bool LoopShape::readsReduction(Node* value) { return notes_[meaningOf(value)].readsReduction; }

bool LoopShape::addReduction(Node* phi) {
  Reduction reduction{phi, phi, Op::kPhi};
  const Node* next = meaningOf(nextValueOf(phi));
  for (int side = 0; side < 2 && next->op == Op::kAdd && !isFloating(phi->type); side++) {
    const Node* scaled = next->inputs[side];
    if ((scaled->op == Op::kMul || scaled->op == Op::kShl) && scaled->inputs[0] == phi &&
        scaled->inputs[1]->op == Op::kConstant && !readsReduction(next->inputs[1 - side])) {
      const int64_t constant = scaled->inputs[1]->bits;
      const int64_t factor =
          scaled->op == Op::kMul ? constant : int64_t{1} << (constant & (isWide(phi->type) ? 63 : 31));
      reductions.add({phi, phi, Op::kAdd, Condition::kEqual, next->inputs[1 - side], factor});
      return true;
    }
  }
  if (!isUpdate(nextValueOf(phi), reduction) || reduction.op == Op::kPhi) return false;
  if (reduction.op == Op::kMul) reduction.start = graph_.constant(phi->type, 1);
  reductions.add(reduction);
  return true;
}

// Whether the value is the phi, joined by one associative and commutative operation with values that read no reduction.
// Then each lane can keep a partial result.
bool LoopShape::isUpdate(Node* value, Reduction& reduction) {
  value = meaningOf(value);
  if (value == reduction.phi) return true;
  auto joins = [&](Op op, Condition prefers, Node* left, Node* right) {
    if (op != Op::kSub && readsReduction(right)) std::swap(left, right);
    if (op == Op::kSub) op = Op::kAdd;
    if (reduction.op != Op::kPhi && (reduction.op != op || reduction.prefers != prefers)) return false;
    reduction.op = op;
    reduction.prefers = prefers;
    return !readsReduction(right) && isUpdate(left, reduction);
  };
  if (value->op == Op::kSelect) {
    Node* left = meaningOf(value->inputs[0]);
    Node* right = meaningOf(value->inputs[1]);
    if (!readsReduction(left) && !readsReduction(right)) {
      return isUpdate(value->inputs[2], reduction) && isUpdate(value->inputs[3], reduction);
    }
    const std::optional<Condition> prefers = preferenceOf(value);
    return prefers && joins(Op::kSelect, *prefers, left, right);
  }
  if (value->op == Op::kIntrinsic) {
    const bool isMinimum = value->intrinsic->kind == interp::IntrinsicKind::kMinimum;
    return (isMinimum || value->intrinsic->kind == interp::IntrinsicKind::kMaximum) &&
           joins(Op::kSelect, isMinimum ? Condition::kLess : Condition::kGreater, value->inputs[0], value->inputs[1]);
  }
  // Floats are rounded at each step, so their order matters.
  const bool isAssociative = (value->op == Op::kSub || isCommutative(value->op)) && !isFloating(value->type);
  return isAssociative && joins(value->op, Condition::kEqual, value->inputs[0], value->inputs[1]);
}

std::optional<Condition> LoopShape::preferenceOf(const Node* select) {
  if (select->test != Test::kInteger || select->condition < Condition::kLess) return std::nullopt;
  const std::pair compared(meaningOf(select->inputs[0]), meaningOf(select->inputs[1]));
  Node* ifTrue = meaningOf(select->inputs[2]);
  Node* ifFalse = meaningOf(select->inputs[3]);
  const bool choosesLeft = compared == std::pair(ifTrue, ifFalse);
  if (!choosesLeft && compared != std::pair(ifFalse, ifTrue)) return std::nullopt;
  const bool isLeftLess = select->condition == Condition::kLess || select->condition == Condition::kLessOrEqual;
  return isLeftLess == choosesLeft ? Condition::kLess : Condition::kGreater;
}

}  // namespace tosca::jit
