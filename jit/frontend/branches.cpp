// Branches and switches. The profile says how likely each way is, and a way that was never taken becomes an exit.
#include "jit/frontend/parser.h"

namespace tosca::jit {

namespace {

// A branch that ran less often than this has not shown which way it never goes.
constexpr uint32_t kLeastRunsToPrune = 8;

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

}  // namespace

bool Scope::leavesLoop(uint32_t target) const {
  if (loopHeader < 0) return false;
  auto next = static_cast<int32_t>(flow.positionAt(target));
  return next < loopHeader || next >= flow.blocks()[loopHeader].loopEnd;
}

void Parser::branch(const Instruction& instruction, Comparison comparison) {
  Scope& scope = *scope_;
  uint32_t target = instruction.target();
  uint32_t other = instruction.nextBci();
  const interp::BranchProfile* profile = scope.branchAt(instruction.bci());
  auto [count, otherCount] = profile != nullptr ? *profile : interp::BranchProfile{};
  float total = static_cast<float>(count) + otherCount;
  if (total == 0 ? scope.leavesLoop(other) : count > otherCount) {  // from here on, `target` is the less likely
    std::swap(target, other);
    std::swap(count, otherCount);
    comparison = !comparison;
  }

  Trap trap{scope.method, static_cast<uint16_t>(instruction.bci()), Reason::kUnreached};
  bool prunes = count == 0 && total >= kLeastRunsToPrune && compilation_.mayGuess(scope.record, trap.bci, trap.reason);
  // The test that ends a loop tells the range of its counter, so it remains a branch.
  bool endsLoop = static_cast<int32_t>(scope.position) == scope.loopHeader && scope.leavesLoop(target);
  if (prunes && !endsLoop) {
    if (decide(simplify(comparison)) == true) return deoptimize(trap);
    guess(!comparison, trap);
    return jumpTo(other, scope.frame);
  }

  bool guessesLoop = total == 0 && scope.profile == nullptr && scope.leavesLoop(target);
  Path* unlikely = branchOff(comparison, guessesLoop ? 1 / kRoundsWithoutProfile : shareOf(count, total));
  if (unlikely != nullptr) {
    Path likely = path_;
    resume(*unlikely);
    if (prunes) {
      deoptimize(trap, false);
    } else {
      jumpTo(target, scope.copyFrame());
    }
    resume(likely);
  }
  jumpTo(other, scope.frame);
}

void Parser::parseSwitch(const Instruction& instruction) {
  Scope& scope = *scope_;
  Node* key = pop();
  const uint32_t caseCount = instruction.caseCount();
  auto targetOf = [&](uint32_t i) {
    return i < caseCount ? instruction.caseAt(i).target : instruction.defaultTarget();
  };
  if (key->op == Op::kConstant) {
    uint32_t chosen = 0;
    while (chosen < caseCount && instruction.caseAt(chosen).key != key->bits) chosen++;
    return jumpTo(targetOf(chosen), scope.frame);
  }

  const uint32_t* profile = scope.profile != nullptr ? scope.profile->casesAt(instruction.bci()) : nullptr;
  const uint32_t* counts = profile != nullptr ? copyArray(profile, caseCount + 1) : makeArray<uint32_t>(caseCount + 1);
  auto* runsAt = makeArray<float>(scope.flow.blocks().size());
  float total = 0;
  for (uint32_t i = 0; i <= caseCount; i++) {
    runsAt[scope.flow.positionAt(targetOf(i))] += counts[i];
    total += counts[i];
  }
  bool prunes = total >= kLeastRunsToPrune && mayGuess(Reason::kUnreached);

  // A case that takes most of the runs is tested first.
  uint32_t hottest = std::max_element(counts, counts + caseCount) - counts;
  if (hottest < caseCount && counts[hottest] > 0.6F * total) {
    Comparison isHottest{key, Condition::kEqual, intConstant(instruction.caseAt(hottest).key)};
    if (Path* taken = branchOff(isHottest, shareOf(counts[hottest], total))) {
      Path rest = path_;
      resume(*taken);
      jumpTo(targetOf(hottest), scope.copyFrame());
      resume(rest);
    }
    if (!isAlive()) return;
    runsAt[scope.flow.positionAt(targetOf(hottest))] -= counts[hottest];
    total -= counts[hottest];
    if (prunes && total < 1) return deoptimize(trapHere(Reason::kUnreached));
  }

  constexpr uint32_t kPruned = UINT32_MAX;
  List<uint32_t> targets;
  auto successorFor = [&](uint32_t i) {
    uint32_t target = prunes && runsAt[scope.flow.positionAt(targetOf(i))] < 1 ? kPruned : targetOf(i);
    uint32_t successor = targets.indexOf(target);
    if (successor == targets.size()) targets.add(target);
    return successor;
  };
  Block* from = path_.block;
  Node* node = graph_.newNode(Op::kSwitch, Type::kVoid, {key});
  node->cases = rangesOf(instruction, successorFor);
  finish(node);
  const Path before = path_;
  for (uint32_t target : targets) {
    float runs = target != kPruned ? runsAt[scope.flow.positionAt(target)] : 0;
    resume(*newSuccessor(from, before, total >= 1 ? shareOf(runs, total) : 1.0F / targets.size()));
    if (target == kPruned) {
      deoptimize(trapHere(Reason::kUnreached));
    } else {
      jumpTo(target, scope.copyFrame());
    }
  }
}

// If the next instruction tests the result, a path whose result is a constant goes straight to where that leads.
void Parser::finishInstruction(Path* outcomes, Type result) {
  Scope& scope = *scope_;
  bool mayDivide = outcomes != nullptr && outcomes->next != nullptr && result != Type::kVoid &&
                   scope.bci != scope.flow.blocks()[scope.position].lastBci;
  if (mayDivide) {
    Instruction next = Instruction(scope.code, scope.bci).next();
    Opcode opcode = next.opcode();
    bool passesOn = opcode == Opcode::kIreturn && scope.caller != nullptr && scope.frame.locks == 0;
    if (passesOn || opcode == Opcode::kIfeq || opcode == Opcode::kIfne || opcode >= Opcode::kIfnull) {
      const AbstractFrame frame = scope.frame;
      Path* others = nullptr;
      for (Path* path = outcomes; path != nullptr;) {
        Path* following = std::exchange(path->next, nullptr);
        if (path->value->op == Op::kConstant) {
          resume(*path);
          scope.frame = scope.copyFrame();
          push(path->value);
          parseInstruction(next);
          scope.frame = frame;
        } else {
          path->next = std::exchange(others, path);
        }
        path = following;
      }
      outcomes = others;
    }
  }
  Node* value = merge(outcomes);
  if (isAlive() && result != Type::kVoid) push(value);
}

}  // namespace tosca::jit
