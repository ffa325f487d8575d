// Branches and switches. The profile says how likely each way is, and a way that was never taken becomes an exit.
#include "jit/frontend/parser.h"
#include "jit/support/pointer_map.h"
#include "runtime/base/flags.h"

namespace tosca::jit {

namespace {

// A branch that ran less often than this has not shown which way it never goes.
constexpr uint32_t kLeastRunsToPrune = 8;
// Under stress, one branch in so many is pruned although it has gone that way. More would leave little code to test.
constexpr uint32_t kStressedPruningOdds = 64;
// A case with more than this share of a switch's runs is tested first: one compare is cheaper than a search or a jump
// through a table, and the other cases pay for it less than half of the time.
constexpr float kDominantCaseShare = 0.6F;

// Covers every int. successorFor(i) says where case i goes, and for the number of cases, where the default does.
template <typename Chooser>
List<SwitchRange>* rangesOf(const Instruction& instruction, Chooser successorFor) {
  const uint32_t caseCount = instruction.caseCount();
  auto* ranges = make<List<SwitchRange>>();
  auto startRange = [&](int32_t low, uint32_t successor) {
    if (ranges->empty() || ranges->back().successor != successor) ranges->add({low, successor});
  };
  int64_t uncovered = INT32_MIN;
  for (uint32_t i = 0; i < caseCount; i++) {
    int32_t low = instruction.caseAt(i).key;
    if (low > uncovered) startRange(uncovered, successorFor(caseCount));
    startRange(low, successorFor(i));
    uncovered = int64_t{low} + 1;
  }
  if (uncovered <= INT32_MAX) startRange(uncovered, successorFor(caseCount));
  return ranges;
}

// Case `i`, or the default if that is the number of cases.
uint32_t targetOf(const Instruction& instruction, uint32_t i) {
  return i < instruction.caseCount() ? instruction.caseAt(i).target : instruction.defaultTarget();
}

// For each case and then the default: the first one with the same target.
std::span<const uint32_t> firstCasesOf(const Instruction& instruction, const MethodFlow& flow) {
  const std::span<uint32_t> firsts = makeSpan<uint32_t>(instruction.caseCount() + 1);
  PointerMap<uint32_t> firstByBlock;
  auto firstOf = [&](uint32_t i) -> uint32_t& {
    return firstByBlock[&flow.blocks()[flow.positionAt(targetOf(instruction, i))]];
  };
  for (uint32_t i = firsts.size(); i-- > 0;) firstOf(i) = i;
  for (uint32_t i = 0; i < firsts.size(); i++) firsts[i] = firstOf(i);
  return firsts;
}

}  // namespace

// A guard needs a resume point. One that is made only for that chance is not offered to later guards, as it would keep
// the comparison's operands alive.
Path* Parser::branchOff(const Comparison& comparison, float probability) {
  const bool borrows = build_.here().resumePoint == nullptr && !build_.here().isPastEffect &&
                       !build_.decide(build_.simplify(comparison)).has_value();
  if (!borrows) return build_.branchOff(comparison, probability);
  ensureResumePoint();
  Path* taken = build_.branchOff(comparison, probability);
  taken->resumePoint = nullptr;
  build_.forgetResumePoint();
  return taken;
}

void Parser::branch(const Instruction& instruction, Comparison comparison) {
  Scope& scope = *scope_;
  uint32_t target = instruction.target();
  uint32_t other = instruction.nextBci();
  const interp::BranchProfile* profile = scope.branchAt(instruction.bci());
  auto [runs, otherRuns] = profile != nullptr ? *profile : interp::BranchProfile{};
  float total = static_cast<float>(runs) + otherRuns;
  uint32_t way = 0;  // of `target`, in the row of counters
  // From here on, `target` is the less likely way. With no counts, that is the way out of the loop.
  if (total == 0 ? scope.leavesLoop(other) : runs > otherRuns) {
    std::swap(target, other);
    std::swap(runs, otherRuns);
    way = 1;
    comparison = !comparison;
  }

  Trap trap = scope.record.trapAt(instruction.bci(), Reason::kUnreached);
  const interp::BranchProfile* seen = scope.profile != nullptr ? scope.profile->branchAt(instruction.bci()) : nullptr;
  const bool hasEverRun = seen != nullptr && (way == 0 ? seen->taken : seen->notTaken) != 0;
  const bool seemsUnreached =
      (runs == 0 && total >= kLeastRunsToPrune && !hasEverRun) || compilation_.stress.oneIn(kStressedPruningOdds);
  bool prunes = seemsUnreached && compilation_.maySpeculate(scope.record, trap.bci, trap.reason);
  // A way that has taken compiled code by surprise is rare, so a short count may simply have missed it.
  if (!prunes && runs == 0 && total >= kLeastRunsToPrune && flags::PruneUnreachedCode &&
      !scope.record.hasTrapped(trap.bci, trap.reason) && mayGuess(total)) {
    prunes = true;
    trap.reason = Reason::kGuess;
  }
  // The test that ends a loop tells the range of its counter, so it remains a branch.
  bool endsLoop = static_cast<int32_t>(scope.position) == scope.loopHeader && scope.leavesLoop(target);
  if (prunes && !endsLoop) {
    if (build_.decide(build_.simplify(comparison)) == true) return deoptimize(trap);
    speculate(!comparison, trap);
    count(Row::kBranch, 2, 1 - way);
    return jumpTo(other);
  }

  bool endsUnprofiledLoop = total == 0 && scope.profile == nullptr && scope.leavesLoop(target);
  const float probability = endsUnprofiledLoop ? 1 / kRoundsWithoutProfile : shareOf(runs, total);
  // If this decides a boolean for the caller, one side may be a way that the caller has never gone.
  bool mayBecomeGuard = scope.isInlined() && scope.method->returnType == Type::kBoolean;
  Path* unlikely = mayBecomeGuard ? branchOff(comparison, probability) : build_.branchOff(comparison, probability);
  if (unlikely != nullptr) {
    const Position likely = build_.here();
    build_.resume(*unlikely);
    if (prunes) {
      deoptimize(trap, false);
    } else {
      count(Row::kBranch, 2, way);
      jumpTo(target);
    }
    build_.resume(likely);
  }
  count(Row::kBranch, 2, 1 - way);
  jumpTo(other);
}

// For each case, and then the default. Zero only for what has never run anywhere.
std::span<float> Parser::runsOfCases(const Instruction& instruction) const {
  const Scope& scope = *scope_;
  const std::span<float> runs = makeSpan<float>(instruction.caseCount() + 1);
  if (const uint32_t* seen = scope.profile != nullptr ? scope.profile->casesAt(instruction.bci()) : nullptr) {
    std::copy_n(seen, runs.size(), runs.begin());
  }
  const std::span<const uint32_t> counted = scope.countersAt(instruction.bci(), Row::kSwitch);
  if (counted.empty()) return runs;
  // Counting code tells only the targets apart, so the cases of each keep their proportions.
  const std::span<const uint32_t> firsts = firstCasesOf(instruction, scope.flow);
  const std::span<float> before = makeSpan<float>(runs.size());
  for (uint32_t i = 0; i < runs.size(); i++) before[firsts[i]] += runs[i];
  for (uint32_t i = 0; i < runs.size(); i++) {
    const uint32_t first = firsts[i];
    if (before[first] != 0) {
      runs[i] *= (counted[first] + 1.0F) / before[first];
    } else if (i == first) {
      runs[i] = counted[first];
    }
  }
  return runs;
}

void Parser::parseSwitch(const Instruction& instruction) {
  Node* key = pop();
  const uint32_t caseCount = instruction.caseCount();
  // From here on, the first of the cases that lead to a block stands for them all.
  const std::span<const uint32_t> firsts = firstCasesOf(instruction, scope_->flow);
  auto takeCase = [&](uint32_t i) {
    count(Row::kSwitch, caseCount + 1, firsts[i]);
    jumpTo(targetOf(instruction, i));
  };
  if (key->op == Op::kConstant) {
    uint32_t chosen = 0;
    while (chosen < caseCount && instruction.caseAt(chosen).key != key->bits) chosen++;
    return takeCase(chosen);
  }

  const std::span<const float> counts = runsOfCases(instruction);
  const std::span<float> runs = makeSpan<float>(counts.size());
  float total = 0;
  for (uint32_t i = 0; i <= caseCount; i++) {
    runs[firsts[i]] += counts[i];
    total += counts[i];
  }
  bool prunes = total >= kLeastRunsToPrune && maySpeculate(Reason::kUnreached);

  uint32_t hottest = std::max_element(counts.begin(), counts.end() - 1) - counts.begin();
  if (hottest < caseCount && counts[hottest] > kDominantCaseShare * total) {
    Comparison isHottest{key, Condition::kEqual, build_.intConstant(instruction.caseAt(hottest).key)};
    if (Path* taken = branchOff(isHottest, shareOf(counts[hottest], total))) {
      const Position rest = build_.here();
      build_.resume(*taken);
      takeCase(hottest);
      build_.resume(rest);
    }
    if (!build_.isAlive()) return;
    runs[firsts[hottest]] -= counts[hottest];
    total -= counts[hottest];
    if (prunes && total <= 0) return deoptimize(trapHere(Reason::kUnreached));
  }

  // Each target gets one successor, and all that never ran share one, which exits.
  constexpr uint32_t kPruned = UINT32_MAX;
  List<uint32_t> cases;
  auto successorFor = [&](uint32_t i) {
    uint32_t first = prunes && runs[firsts[i]] <= 0 ? kPruned : firsts[i];
    uint32_t successor = cases.indexOf(first);
    if (successor == cases.size()) cases.add(first);
    return successor;
  };
  const Position before = build_.here();
  Node* node = graph_.newNode(Op::kSwitch, Type::kVoid, {key});
  node->cases = rangesOf(instruction, successorFor);
  build_.finish(node);
  for (uint32_t first : cases) {
    float taken = first != kPruned ? runs[first] : 0;
    build_.resume(*build_.newSuccessor(before, total >= 1 ? shareOf(taken, total) : 1.0F / cases.size()));
    if (first == kPruned) {
      deoptimize(trapHere(Reason::kUnreached));
    } else {
      takeCase(first);
    }
  }
}

// Jump threading. In `if (x instanceof T)`, the paths that give 1 and 0 would meet only to part again.
Path* Parser::threadConstantResults(Path* outcomes) {
  Scope& scope = *scope_;
  if (scope.bci == scope.block().lastBci) return outcomes;
  const Instruction next = Instruction(scope.code, scope.bci).next();
  const Opcode opcode = next.opcode();
  const bool testsResult = opcode == Opcode::kIfeq || opcode == Opcode::kIfne || opcode >= Opcode::kIfnull;
  const bool returnsToCaller = opcode == Opcode::kIreturn && scope.isInlined() && scope.frame.lockCount == 0;
  if (!testsResult && !returnsToCaller) return outcomes;

  const AbstractFrame frame = scope.frame;
  Path* others = nullptr;
  while (outcomes != nullptr) {
    Path* path = takePath(outcomes);
    if (path->value->op != Op::kConstant) {
      addPath(others, path, path->value);
      continue;
    }
    build_.resume(*path);
    push(path->value);
    parseInstruction(next);
    scope.frame = frame;
  }
  return others;
}

void Parser::finishInstruction(Path* outcomes, Type result) {
  const bool hasSeveralResults = outcomes != nullptr && outcomes->next != nullptr && result != Type::kVoid;
  if (hasSeveralResults) outcomes = threadConstantResults(outcomes);
  Node* value = build_.merge(outcomes);
  if (build_.isAlive() && result != Type::kVoid) push(value);
}

}  // namespace tosca::jit
