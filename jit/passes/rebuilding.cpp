// Makes a new graph from an old one, by asking the builder for each node in turn, as the parser did for each bytecode.
// So whatever the builder does is done again, with what other passes have found out since: folding, value numbering,
// load elimination, and the proofs behind dependences. Blocks that can no longer be reached are simply never asked for.
// On the way, a call whose target has become known is inlined, and a block may be asked for more than once.
//
//   B1: I4 = Phi 0, I3              B1: Goto B2
//       Branch I4 == 0      becomes B3: Branch I3 == 0
//
// The old graph is only read. Blocks are copied in their order, so a value's copy exists before any user asks for it.
#include "jit/code/runtime_calls.h"
#include "jit/compilation/builtins.h"
#include "jit/frontend/inlining_policy.h"
#include "jit/frontend/parser.h"
#include "jit/passes/cloning.h"
#include "jit/passes/copies.h"
#include "jit/passes/passes.h"
#include "jit/passes/vector_loops.h"

namespace tosca::jit {

namespace {

// The vectors leave a loop only its last test, unless it is short this time or its arrays overlap.
constexpr float kRoundsAfterVectors = 2;

// What becomes of a loop. Zeroed, it stays as it is.
struct Expansion {
  const VectorPlan* vectors;
  uint32_t extraCopies;  // of its body, if it gets no vectors
  bool isPeeled = false;

  bool isWanted() const { return vectors != nullptr || extraCopies != 0 || isPeeled; }
};

// A path's frame carries the clones as its locals, and the inputs of the next block's phis as its stack.
class Rebuilder {
 public:
  explicit Rebuilder(Compilation& compilation)
      : compilation_(compilation),
        graph_(compilation.graph),
        build_(compilation),
        copies_(graph_),
        waiting_(makeArray<Path*>(graph_.blocks.size())) {}

  // `expansions` has one for each loop.
  void run(const Expansion* expansions) {
    expansions_ = expansions;
    const List<Block*> blocks = std::exchange(graph_.blocks, {});
    for (const Block* block : blocks) {
      const bool isExpanded = block->loop != nullptr && expansions[block->loop->index].isWanted();
      if (isExpanded || decidingPhiOf(*block) != nullptr || repeatsBranch(*block)) copies_.expectClonesOf(*block);
    }
    build_.resume({make<Block>()});
    build_.suspend(waiting_[0]);
    copyBlocks(blocks, nullptr);
    graph_.mayFold = false;
  }

 private:
  // ---- Blocks ----

  // Those that are directly in `loop`, but for its header. An inner loop is one step.
  void copyBlocks(const List<Block*>& blocks, const Loop* loop) {
    for (const Block* block : blocks) {
      if (waiting_[block->id] == nullptr || (loop != nullptr && block == loop->header)) continue;
      Path* paths = std::exchange(waiting_[block->id], nullptr);
      if (block->isLoopHeader()) {
        if (expansions_[block->loop->index].isPeeled) paths = peel(*block->loop, paths);
        if (paths != nullptr) copyLoop(*block->loop, paths);
        continue;
      }
      paths = copyForDecidedPaths(*block, paths);
      if (paths != nullptr) copyBlock(*block, arrive(paths));
    }
  }

  // Tail duplication: each path that knows which way the block's branch goes gets its own copy. Returns the others.
  Path* copyForDecidedPaths(const Block& block, Path* paths) {
    if (repeatsBranch(block)) {
      while (paths != nullptr) copyBlock(block, arrive(takePath(paths)));
      return nullptr;
    }
    const Node* phi = paths->next != nullptr ? decidingPhiOf(block) : nullptr;
    if (phi == nullptr) return paths;
    const uint32_t place = std::ranges::find(block.phis, phi) - block.phis.begin();
    Path* others = nullptr;
    while (paths != nullptr) {
      Path* path = takePath(paths);
      if (path->frame.stack[place]->isConstant()) {
        copyBlock(block, arrive(path));
      } else {
        addPath(others, path);
      }
    }
    return others;
  }

  void copyLoop(const Loop& loop, Path* entering) {
    const Block& header = *loop.header;
    const auto [vectors, extraCopies, isPeeled] = expansions_[loop.index];
    AbstractFrame entry;
    entry.stack = arrive(entering);
    const bool hasVectors = vectors != nullptr && buildVectorLoop(build_, copies_, *vectors, entry.stack);
    const uint32_t copies = hasVectors ? 1 : 1 + extraCopies;
    if (hasVectors) shortened_ = &loop;
    Block* newHeader =
        build_.openLoop(hasVectors ? std::min(loop.rounds(), kRoundsAfterVectors) : loop.rounds() / copies);
    AbstractFrame inside;
    for (uint32_t i = 0; i < header.phis.size(); i++) {
      inside.stack.set(i, graph_.addPhi(newHeader, header.phis[i]->type));
      inside.stack[i]->range = header.phis[i]->range;
    }

    // Unrolling is going on with another copy where the body would go back.
    copyBlock(header, inside.stack);
    copyBlocks(loop.blocks, &loop);
    for (uint32_t copy = 1; copy < copies && waiting_[header.id] != nullptr; copy++) {
      Path* backEdges = std::exchange(waiting_[header.id], nullptr);
      copyBlock(header, arrive(backEdges), /*polls=*/false);
      copyBlocks(loop.blocks, &loop);
    }
    build_.closeLoop(newHeader, std::exchange(waiting_[header.id], nullptr), entry, inside);
  }

  // Peeling: the first round gets a copy of its own. Returns the path that enters the others, if there is one.
  Path* peel(const Loop& loop, Path* entering) {
    const Block& header = *loop.header;
    copies_.of(loop.entry())->become(Op::kCheckpoint);
    copyBlock(header, arrive(entering), /*polls=*/false);
    copyBlocks(loop.blocks, &loop);
    if (waiting_[header.id] == nullptr) return nullptr;

    const ValueList phis = arrive(std::exchange(waiting_[header.id], nullptr));
    for (uint32_t i = 0; i < header.phis.size(); i++) copies_.set(header.phis[i], phis[i]);
    build_.origin = loop.entry()->origin;
    Node* entry = build_.append(Op::kLoopEntry, Type::kVoid);
    entry->state = copies_.of(header.find(Op::kPoll)->state);
    copies_.set(loop.entry(), entry);
    Path* path = nullptr;
    build_.suspend(path)->frame = {copies_.clones(), phis, {}};
    return path;
  }

  // Merges the paths, and returns the values of the block's phis.
  ValueList arrive(Path* paths) {
    caught_ = build_.merge(paths);
    copies_.setClones(build_.mergeLists(paths, &AbstractFrame::locals));
    return build_.mergeLists(paths, &AbstractFrame::stack);
  }

  void copyBlock(const Block& block, const ValueList& phis, bool polls = true) {
    for (uint32_t i = 0; i < block.phis.size(); i++) copies_.set(block.phis[i], phis[i]);
    for (Node* node : block.nodes) {
      build_.origin = node->origin;
      copies_.set(node, node->op == Op::kPoll && !polls ? nullptr : copyNode(node));
      if (node->op == Op::kGuard) build_.finishIfDoomed();
      if (!build_.isAlive()) return;
    }
  }

  void goTo(const Block* from, const Block* to, Node* exception = nullptr) {
    Path* path = build_.suspend(waiting_[to->id], exception);
    if (path == nullptr) return;
    path->frame.locals = copies_.clones();
    const uint32_t edge = to->phis.empty() ? 0 : std::ranges::find(to->predecessors, from) - to->predecessors.begin();
    for (uint32_t i = 0; i < to->phis.size(); i++) path->frame.stack.set(i, copies_.of(to->phis[i]->inputs[edge]));
  }

  static float probabilityOf(const Block* from, const Block* to) {
    return from->frequency > 0 ? std::min(to->frequency / from->frequency, 1.0F) : 1.0F / from->successors.size();
  }

  // Of its first side. A loop that has lost most of its rounds to vectors is left as much sooner.
  float probabilityOfBranch(const Block* from) const {
    const float first = probabilityOf(from, from->successors[0]);
    if (from->loop == nullptr || from->loop != shortened_) return first;
    const float sooner = std::max(shortened_->rounds() / kRoundsAfterVectors, 1.0F);
    auto exitOf = [&](const Block* to) { return std::min(probabilityOf(from, to) * sooner, 1 / kRoundsAfterVectors); };
    if (!shortened_->contains(from->successors[0])) return exitOf(from->successors[0]);
    return shortened_->contains(from->successors[1]) ? first : 1 - exitOf(from->successors[1]);
  }

  // ---- Nodes ----

  Node* input(const Node* old, uint32_t index) const { return copies_.of(old->inputs[index]); }
  Comparison comparisonOf(const Node* old) const { return {input(old, 0), old->condition, input(old, 1), old->test}; }

  // Returns what stands for it, if it has a value or a state.
  Node* copyNode(Node* old) {
    switch (old->op) {
      case Op::kConstant:
      case Op::kUnallocated:
      case Op::kObject:
      case Op::kPhi: assert(false && "not among a block's nodes"); break;
      case Op::kRotate: assert(false && "only lowering makes it"); break;
      case Op::kCaught: return caught_;

      case Op::kAdd:
      case Op::kSub:
      case Op::kMul:
      case Op::kDiv:
      case Op::kRem:
      case Op::kShl:
      case Op::kShr:
      case Op::kUshr:
      case Op::kAnd:
      case Op::kOr:
      case Op::kXor: return build_.arithmetic(old->op, input(old, 0), input(old, 1));
      case Op::kNeg: return build_.negate(input(old, 0));
      case Op::kConvert: return build_.convert(old->opcode, input(old, 0));
      case Op::kCompare: return build_.compare(old->opcode, input(old, 0), input(old, 1));
      case Op::kMoveBits: return build_.moveBits(old->type, input(old, 0));
      case Op::kSelect: return build_.select(comparisonOf(old), input(old, 2), input(old, 3));
      case Op::kMirror: return build_.mirrorOf(input(old, 0));
      case Op::kIntrinsic: return build_.reuseOrAppend(clone(old));

      // The builder makes these two as they are needed.
      case Op::kAnchor:
      case Op::kCheckpoint: break;
      case Op::kPin:
      case Op::kNarrow: return copyClaim(old);
      case Op::kGuard: copyGuard(old); break;
      case Op::kLoad: return copyLoad(old);
      case Op::kStore: copyStore(old); break;
      case Op::kCall: return copyCall(old);

      case Op::kParameter:
      case Op::kDeclined:
      case Op::kIdentityHash:
      case Op::kLoopEntry:
      case Op::kAtomic:
      case Op::kReadThread:
      case Op::kWriteThread:
      case Op::kFence:
      case Op::kLeafCall:
      case Op::kUnlock:
      case Op::kKeepAlive:
      case Op::kCount:
      case Op::kVectorRounds:
      case Op::kReduced:
      case Op::kNew:
      case Op::kNewArray:
      case Op::kBox:
      case Op::kLock:
      case Op::kPoll:
      case Op::kCheckReservedZone: return build_.append(clone(old));

      case Op::kGoto:
      case Op::kMayThrow: goTo(old->block, old->block->successors[0]); break;  // copyCall() has seen to the other way
      case Op::kBranch: copyBranch(old); break;
      case Op::kSwitch: copySwitch(old); break;
      case Op::kReturn:
      case Op::kThrow:
      case Op::kDeoptimize:
      case Op::kUnreachable: build_.finish(clone(old)); break;
    }
    return nullptr;
  }

  // The same operation on the new values, in no block yet.
  Node* clone(const Node* old) {
    Node* node = graph_.newNode(old->op, old->type, old->inputs);
    const uint32_t id = node->id;
    const std::span<Node*> inputs = node->inputs;
    *node = *old;
    node->id = id;
    node->inputs = inputs;
    node->dependences = {};
    for (Node*& each : inputs) each = copies_.of(each);
    node->state = copies_.of(old->state);
    if (old->resumePoint != nullptr) node->resumePoint = resumeAt(old->resumePoint);
    if (old->faultGuard != nullptr) node->faultGuard = clone(old->faultGuard);
    return node;
  }

  // Nothing unrepeatable lies between an old resume point and its exit, so its copy may just as well come late.
  Node* resumeAt(Node* old) {
    Node* copy = copies_.of(old);
    if (copy == nullptr || copy != build_.here().resumePoint) {
      copy = build_.checkpoint(copies_.of(old->state));
      copies_.set(old, copy);
    }
    return copy;
  }

  void copyGuard(const Node* old) {
    const Comparison comparison = build_.simplify(comparisonOf(old));
    if (build_.decide(comparison) == true) return;
    resumeAt(old->resumePoint);
    build_.guard(comparison, old->trap);
  }

  // What is claimed of a reference becomes a fact, so that its users see the object itself.
  Node* copyClaim(const Node* old) {
    Node* value = input(old, 0);
    if (old->type != Type::kReference) {
      // The range may have followed from what some old value said of itself, and its copy may say less.
      Proof proof;
      if (!knowsAsMuch(value, *old)) proof.add(build_.anchor());
      return build_.narrowRange(value, old->range, proof);
    }
    bool isKnown = (old->knownClass == nullptr || build_.isKnownInstance(value, old->knownClass)) &&
                   (!old->is(Node::kExact) || build_.typeOf(value).isExact) &&
                   (!old->is(Node::kNonNull) || build_.isNonNull(value)) &&
                   (!old->is(Node::kArray) || build_.isKnownArray(value));
    if (!isKnown) build_.pin(value, old->knownClass, old->flags & Node::kClaims);
    return value;
  }

  Node* copyLoad(const Node* old) {
    if (old->access.aliasClass == kAnywhere) return build_.append(clone(old));
    if (old->access.aliasClass == kLengths) return build_.lengthOf(input(old, 0));
    if (old->isClassLoad()) return build_.classOf(input(old, 0));
    Node* index = old->inputs.size() == 2 ? input(old, 1) : nullptr;
    return build_.load(input(old, 0), index, old->access, old->flags & Node::kAccessModes);
  }

  void copyStore(const Node* old) {
    if (old->access.aliasClass == kAnywhere) {
      build_.append(clone(old));
      return;
    }
    Node* index = old->inputs.size() == 3 ? input(old, 1) : nullptr;
    build_.store(input(old, 0), index, old->access, copies_.of(old->storedValue()), old->flags & Node::kAccessModes);
  }

  void copyBranch(const Node* old) {
    const Block* from = old->block;
    if (Path* taken = build_.branchOff(comparisonOf(old), probabilityOfBranch(from))) {
      const Position other = build_.here();
      build_.resume(*taken);
      goTo(from, from->successors[0]);
      build_.resume(other);
    }
    goTo(from, from->successors[1]);
  }

  void copySwitch(const Node* old) {
    const Block* from = old->block;
    if (const Node* key = input(old, 0); key->op == Op::kConstant) {
      const SwitchRange* above = std::ranges::upper_bound(*old->cases, key->bits, {}, &SwitchRange::low);
      return goTo(from, from->successors[above[-1].successor]);
    }
    const Position before = build_.here();
    build_.finish(clone(old));
    for (const Block* to : from->successors) {
      build_.resume(*build_.newSuccessor(before, probabilityOf(from, to)));
      goTo(from, to);
    }
  }

  // ---- Calls ----

  Node* copyCall(const Node* old) {
    const Block* from = old->block;
    const Block* catcher = catcherOf(old);
    Node* call = clone(old);
    // The parser has judged the calls that it could bind. Under stress it refuses some for no reason.
    const bool isNewlyBound = bind(call);
    if ((isNewlyBound || Stress::isOn()) && isWorthInlining(call)) return inlineCall(call, from, catcher);

    build_.append(call);
    if (catcher == nullptr) return call;
    const Position before = build_.here();
    build_.finish(Op::kMayThrow);
    Path* returns = build_.newSuccessor(before, 1);
    goTo(from, catcher, build_.catchAfter(before));
    build_.resume(*returns);
    return call;
  }

  // Makes a virtual call direct, if its receiver now tells the target.
  bool bind(Node* call) {
    if (call->callKind != CallKind::kVirtual && call->callKind != CallKind::kInterface) return false;
    Method* target = build_.bindByHierarchy(call->method, call->inputs[0]);
    if (target == nullptr) return false;
    compilation_.dependOn(target->holder);
    CompilerRecord::of(target);  // a direct call is listed there
    call->callKind = CallKind::kDirect;
    call->method = target;
    call->inputs = call->inputs.first(call->inputs.size() - 1);
    return true;
  }

  // Builtins and intrinsics need the state before the call, which has gone.
  bool isWorthInlining(const Node* call) {
    if (call->callKind != CallKind::kDirect) return false;
    CompilerRecord& callee = CompilerRecord::of(call->method->current());
    if (callee.builtin != Builtin::kNone || interp::intrinsicOf(callee.method) != nullptr) return false;
    const Verdict verdict = judgeInlining(compilation_, callee, call->state, build_.here().block->frequency);
    if (verdict.inlines) logInlining(compilation_, call->state, callee.method, {true, "inline (late)"});
    return verdict.inlines;
  }

  Node* inlineCall(Node* call, const Block* from, const Block* catcher) {
    auto [returned, thrown] = Parser(build_).parseCallee(CompilerRecord::of(call->method->current()), call->inputs,
                                                         call->state, catcher != nullptr);
    Node* exception = build_.merge(thrown);
    if (catcher != nullptr) {
      goTo(from, catcher, exception);
    } else if (thrown != nullptr) {
      // The callers have no code for an exception, so the unwinder gets it as if it came out of the call.
      Node* rethrow = graph_.newNode(Op::kCall, Type::kVoid, {exception});
      rethrow->callKind = CallKind::kRuntime;
      rethrow->function = addressOf(throwAgain);
      rethrow->state = call->state;
      rethrow->flags = Node::kResumesAfter;
      build_.append(rethrow);
      build_.finish(Op::kUnreachable);
    }
    Node* result = build_.merge(returned);
    return result != nullptr ? build_.moveBits(call->type, result) : nullptr;
  }

  Compilation& compilation_;
  Graph& graph_;
  Builder build_;
  Copies copies_;
  Path** waiting_;  // at each old block
  const Expansion* expansions_ = nullptr;
  const Loop* shortened_ = nullptr;  // the last one that has got vectors
  Node* caught_ = nullptr;           // the exception, in a block that a call throws to
};

}  // namespace

bool rebuild(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  const auto repeats = [](const Block* block) { return repeatsBranch(*block); };
  if (!graph.mayFold && !compilation.stress.oneIn(2) && std::ranges::none_of(graph.blocks, repeats)) return false;
  auto* expansions = makeArray<Expansion>(graph.loops.size());
  for (const Loop* loop : graph.loops) expansions[loop->index].isPeeled = loop->entry()->is(Node::kWantsPeeling);
  Rebuilder(compilation).run(expansions);
  return true;
}

bool expandLoops(Compilation& compilation) {
  const std::span<Expansion> expansions = makeSpan<Expansion>(compilation.graph.loops.size());
  for (const Loop* loop : compilation.graph.loops) {
    expansions[loop->index] = {planVectorLoop(compilation, *loop), copiesToUnroll(compilation, *loop) - 1};
  }
  if (std::ranges::none_of(expansions, &Expansion::isWanted)) return false;
  Rebuilder(compilation).run(expansions.data());
  return true;
}

}  // namespace tosca::jit
