// Entering and leaving methods, and the order in which their blocks are parsed.
#include "interp/templates/registers.h"
#include "interp/tiering.h"
#include "jit/frontend/parser.h"
#include "runtime/base/flags.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/threads/safepoint.h"

#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace tosca::jit {

namespace {

// A branch that ran less often than this has not shown which way it never goes.
constexpr uint32_t kLeastRunsToPrune = 8;
constexpr float kRoundsWithoutProfile = 10;
constexpr uint32_t kMostNodes = 60'000;

float shareOf(float count, float total) { return (count + 0.25F) / (total + 0.5F); }

}  // namespace

Scope::Scope(MethodRecord& parsed, Scope* callerScope)
    : record(parsed),
      method(parsed.method),
      caller(callerScope),
      flow(parsed.flow()),
      code(method->code()),
      profile(flags::UseInterpreter ? interp::Profile::of(method) : nullptr),
      slotCount(code.maxLocals + code.maxStack + flow.lockingInstructions + (method->isSynchronized() ? 1 : 0)),
      waiting(makeArray<Path*>(flow.blocks().size())),
      frame{makeArray<Node*>(slotCount)} {}

bool Scope::leavesLoop(uint32_t target) const {
  if (loopHeader < 0) return false;
  auto next = static_cast<int32_t>(flow.positionAt(target));
  return next < loopHeader || next >= flow.blocks()[loopHeader].loopEnd;
}

void Parser::parseMethod() {
  Scope root(*compilation_.job.record, nullptr);
  scope_ = &root;
  if (root.flow.problem != nullptr) bailOut(root.flow.problem);
  compilation_.interpretedBytes = interpretedBytes_ = interp::interpretedFrameBytes(root.method);
  if (root.profile != nullptr) entries_ = std::clamp<float>(root.profile->calls, 1, flags::CompileThreshold + 1);

  auto* entry = make<Block>();
  resume({entry});
  Node* poll = nullptr;
  if (compilation_.isLoopEntry()) {
    enterCompiledLoop();
  } else {
    enterCompiledMethod();
    poll = appendSafepoint(graph_.newNode(Op::kPoll, Type::kVoid), false);
    path_.checkpoint = poll->state;
  }
  jumpTo(root.bci, root.frame);
  parseBlocks(0, root.flow.blocks().size());
  // Loops poll for themselves, so only recursion needs the poll at the entry.
  if (poll != nullptr && !callsJava_) poll->block->nodes.removeAt(poll->block->nodes.indexOf(poll));
}

void Parser::enterCompiledMethod() {
  Method* method = scope_->method;
  Arguments arguments(makeArray<Node*>(method->argumentCount), method->argumentCount);
  uint32_t count = 0;
  auto receive = [&](Type type, Class* declared) {
    Type carrier = isFloating(type) ? (isWide(type) ? Type::kLong : Type::kInt) : computationalType(type);
    Node* argument = append(count < interp::kArgumentRegisters ? Op::kParameter : Op::kLoad, carrier);
    if (argument->op == Op::kParameter) {
      argument->bits = count;
    } else {
      auto offset = static_cast<int32_t>(offsetof(Thread, extraArguments) + count * sizeof(Value));
      argument->access = {kAnywhere, offset, carrier == Type::kInt ? Type::kInt : Type::kLong};
      argument->flags = Node::kUnique;
    }
    argument->knownClass = declared;
    arguments[count++] = argument;
  };
  if (!method->isStatic()) {
    receive(Type::kReference, method->holder->isInterface() ? nullptr : static_cast<Class*>(method->holder));
    arguments[0]->flags |= Node::kNonNull;
  }
  classfile::MethodDescriptor parameters(method->descriptor());
  for (classfile::Parameter each : parameters) receive(each.type, trustedClassOf(method->holder, each.descriptor));
  count = method->isStatic() ? 0 : 1;
  for (classfile::Parameter each : parameters) {
    arguments[count] = moveBits(computationalType(each.type), arguments[count]);
    count++;
  }
  beginMethod(arguments);
}

void Parser::enterCompiledLoop() {
  Scope& scope = *scope_;
  scope.bci = compilation_.job.entryBci;
  uint32_t position = scope.flow.positionAt(scope.bci);
  auto read = [&](Node* base, int32_t offset, Type type) {
    Node* value =
        load(base, nullptr, {kAnywhere, offset, type == Type::kReference ? Type::kLong : type}, Node::kUnique);
    value->type = type;  // a frame's references are not compressed
    return value;
  };
  Node* interpreted = append(Op::kParameter, Type::kLong);
  for (uint32_t local = 0; local < scope.code.maxLocals; local++) {
    if (!scope.flow.isLive(position, local)) continue;
    Type type = scope.flow.typeOfLocal(scope.code, position, local);
    if (type == Type::kVoid) bailOut("a live local is never read");
    scope.local(local) = read(interpreted, interp::localOffset(scope.method, local), type);
  }

  uint32_t locks = compilation_.job.heldLocks;
  if (scope.code.maxLocals + scope.code.maxStack + locks > scope.slotCount) bailOut("unbalanced monitors");
  Node* lockTop = append(Op::kLoad, Type::kLong);
  lockTop->access = {kAnywhere, offsetof(Thread, lockTop), Type::kLong};
  for (; scope.frame.locks < locks; scope.frame.locks++) {
    auto below = static_cast<int32_t>((locks - scope.frame.locks) * sizeof(LockRecord));
    scope.lockedObject(scope.frame.locks) = read(lockTop, -below, Type::kReference);
  }
  isPeeling_ = true;
}

void Parser::beginMethod(Arguments arguments) {
  uint32_t local = 0;
  for (Node* argument : arguments) {
    if (scope_->flow.isLive(0, local)) scope_->local(local) = argument;
    local += classfile::wordsOf(argument->type);
  }
  if (scope_->method->isSynchronized()) {
    lock(scope_->method->isStatic() ? mirrorOf(scope_->method->holder) : arguments[0], false);
  }
}

// Code that is entered in the middle of a loop first finishes the current round in a copy of its own, which then falls
// into the loop's header. That way every loop of the graph has one entry.
void Parser::parseBlocks(uint32_t first, uint32_t end) {
  Scope& scope = *scope_;
  for (uint32_t position = first; position < end;) {
    uint32_t loopEnd = scope.flow.blocks()[position].loopEnd;
    if (loopEnd == 0) {
      if (scope.waiting[position] != nullptr) {
        mergeFrames(std::exchange(scope.waiting[position], nullptr));
        parseBlock(position);
      }
      position++;
      continue;
    }
    if (isPeeling_ && scope.waiting[position] == nullptr) parseBlocks(position + 1, loopEnd);
    if (scope.waiting[position] != nullptr) parseLoop(position);
    position = loopEnd;
  }
}

void Parser::parseLoop(uint32_t header) {
  Scope& scope = *scope_;
  mergeFrames(std::exchange(scope.waiting[header], nullptr));
  beginInstruction(scope.flow.blocks()[header].start);
  Node* entry = append(Op::kLoopEntry, Type::kVoid);
  entry->state = stateBefore();
  entry->trap = trapHere(Reason::kInvariant);

  Block* preheader = path_.block;
  finish(graph_.newNode(Op::kGoto, Type::kVoid));
  resume(*newSuccessor(preheader, path_, roundsOf(header)));
  forgetMemory();
  Block* block = path_.block;
  const AbstractFrame before = scope.copyFrame();
  for (uint32_t slot = 0; slot < scope.code.maxLocals + before.depth; slot++) {
    const Node* value = before.slots[slot];
    if (value == nullptr) continue;
    bool mayChange =
        slot < scope.code.maxLocals ? scope.flow.isAssignedInLoop(header, slot) : value->op != Op::kUnallocated;
    if (mayChange) scope.frame.slots[slot] = newPhi(value->type, 0);
  }
  const AbstractFrame inside = scope.copyFrame();
  beginInstruction(scope.bci);
  path_.checkpoint = appendSafepoint(graph_.newNode(Op::kPoll, Type::kVoid), false)->state;

  int32_t outerHeader = std::exchange(scope.loopHeader, header);
  parseBlock(header);
  parseBlocks(header + 1, scope.flow.blocks()[header].loopEnd);
  scope.loopHeader = outerHeader;

  Path* backEdges = std::exchange(scope.waiting[header], nullptr);
  if (backEdges == nullptr) block->nodes.removeAt(0);
  uint32_t firstLock = scope.code.maxLocals + scope.code.maxStack;
  for (Path* path = backEdges; path != nullptr; path = path->next) {
    Node** locked = before.slots + firstLock;
    if (path->frame.locks != before.locks ||
        !std::equal(locked, locked + before.locks, path->frame.slots + firstLock)) {
      bailOut("unbalanced monitors");
    }
    path_.block = path->block;
    finish(graph_.newNode(Op::kGoto, Type::kVoid));
    path->block->successors.add(block);
    block->predecessors.add(path->block);
  }
  for (uint32_t slot = 0; slot < scope.slotCount; slot++) {
    Node* phi = inside.slots[slot];
    if (phi == before.slots[slot]) {
      bool isPromise = slot - scope.code.maxLocals < before.depth && phi != nullptr;
      for (Path* path = backEdges; isPromise && path != nullptr; path = path->next) {
        if (path->frame.slots[slot] != phi) bailOut("an uninitialised object is used");
      }
      continue;
    }
    phi->inputs = {makeArray<Node*>(block->predecessors.size()), block->predecessors.size()};
    uint32_t index = 0;
    phi->inputs[index++] = before.slots[slot];
    for (Path* path = backEdges; path != nullptr; path = path->next) phi->inputs[index++] = path->frame.slots[slot];
  }
}

// How often the loop's busiest branch ran, for each time that one left the loop.
float Parser::roundsOf(uint32_t header) const {
  const Scope& scope = *scope_;
  if (scope.profile == nullptr) return kRoundsWithoutProfile;
  uint32_t end = scope.flow.blocks()[header].loopEnd;
  auto isOutside = [&](uint32_t bci) { return scope.flow.positionAt(bci) - header >= end - header; };
  float rounds = 0;
  float exits = 0;
  uint32_t innerEnd = 0;
  for (uint32_t position = header; position < end; position++) {
    const MethodFlow::Block& block = scope.flow.blocks()[position];
    if (position != header) innerEnd = std::max<uint32_t>(innerEnd, block.loopEnd);
    Instruction last(scope.code, block.lastBci);
    const interp::BranchProfile* counts = last.info().isBranch() ? scope.profile->branchAt(block.lastBci) : nullptr;
    if (counts == nullptr) continue;
    float taken = counts->taken;
    float notTaken = last.info().fallsThrough() ? counts->notTaken : 0;
    if (position >= innerEnd) rounds = std::max(rounds, taken + notTaken);
    if (isOutside(last.target())) exits += taken;
    if (notTaken != 0 && isOutside(last.nextBci())) exits += notTaken;
  }
  // A loop with no way out in the counts ends by a switch or an exception, or has not ended yet.
  if (exits == 0) exits = compilation_.isLoopEntry() && scope.caller == nullptr ? 0 : scope.profile->calls;
  return std::max(1 / shareOf(exits, rounds), 1.0F);
}

void Parser::parseBlock(uint32_t position) {
  Scope& scope = *scope_;
  isPeeling_ = false;
  if (compilation_.thread->pollRequested != 0) answerPoll(compilation_.thread);
  if (graph_.nodeCount > kMostNodes) throw Bailout{"too large", compilation_.job.record};

  const MethodFlow::Block& block = scope.flow.blocks()[scope.position = position];
  scope.catches = scope.caller != nullptr && scope.caller->catches;
  for (uint32_t handler = 0; handler < scope.code.handlers.size() && !scope.catches; handler++) {
    scope.catches = scope.code.handlers[handler].covers(block.start) && !isPruned(handler);
  }
  uint32_t bytes = Instruction(scope.code, block.lastBci).nextBci() - block.start;
  compilation_.parsedBytes += bytes;
  if (scope.caller != nullptr) parsedInlined_ += bytes;

  for (Instruction instruction(scope.code, block.start); isAlive(); instruction = instruction.next()) {
    if (instruction.bci() > block.lastBci) {
      jumpTo(instruction.bci(), scope.frame);
      break;
    }
    parseInstruction(instruction);
  }
  if (scope.thrown != nullptr) dispatchThrown();
}

void Parser::mergeFrames(Path* paths) {
  Scope& scope = *scope_;
  Node* value = merge(paths);
  scope.frame = paths->frame;
  if (paths->next != nullptr) {
    for (Path* path = paths; path != nullptr; path = path->next) {
      if (path->frame.locks != scope.frame.locks) bailOut("unbalanced monitors");
    }
    auto mergeSlots = [&](uint32_t first, uint32_t count) {
      for (uint32_t slot = first; slot < first + count; slot++) {
        if (scope.frame.slots[slot] == nullptr) continue;
        scope.frame.slots[slot] = mergeValues(paths, [&](const Path* path) { return path->frame.slots[slot]; });
      }
    };
    mergeSlots(0, scope.code.maxLocals + scope.frame.depth);
    mergeSlots(scope.code.maxLocals + scope.code.maxStack, scope.frame.locks);
  }
  path_.value = value;
}

void Parser::jumpTo(uint32_t bci, AbstractFrame frame) {
  if (!isAlive()) return;
  Scope& scope = *scope_;
  // Paths that only meet to return a boolean stay apart, since the caller is likely to branch on it.
  if (Instruction(scope.code, bci).opcode() == Opcode::kIreturn && scope.caller != nullptr && frame.locks == 0 &&
      scope.method->returnType == Type::kBoolean && !scope.method->has(classfile::VmAnnotation::kReservedStackAccess)) {
    suspend(scope.returned, narrow(Type::kBoolean, frame.slots[scope.code.maxLocals + frame.depth - 1]));
    return;
  }
  uint32_t position = scope.flow.positionAt(bci);
  for (uint32_t local = 0; local < scope.code.maxLocals; local++) {
    if (!scope.flow.isLive(position, local)) frame.slots[local] = nullptr;
  }
  suspend(scope.waiting[position])->frame = frame;
}

void Parser::branch(const Instruction& instruction, Comparison comparison) {
  Scope& scope = *scope_;
  uint32_t target = instruction.target();
  uint32_t other = instruction.nextBci();
  const interp::BranchProfile* profile =
      scope.profile != nullptr ? scope.profile->branchAt(instruction.bci()) : nullptr;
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

  Block* from = path_.block;
  Node* node = graph_.newNode(Op::kSwitch, Type::kVoid, {key});
  node->cases = ranges;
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

void Parser::returnValue(Node* value) {
  Scope& scope = *scope_;
  if (scope.method->has(classfile::VmAnnotation::kReservedStackAccess)) {
    appendSafepoint(graph_.newNode(Op::kCheckReservedZone, Type::kVoid), false);
  }
  releaseMethodLock();
  if (value != nullptr) value = narrow(scope.method->returnType, value);
  if (scope.caller != nullptr) {
    suspend(scope.returned, value);
  } else {
    finish(graph_.newNode(Op::kReturn, Type::kVoid, std::span(&value, value != nullptr ? 1 : 0)));
  }
}

void Parser::releaseMethodLock() {
  if (scope_->frame.locks != (scope_->method->isSynchronized() ? 1 : 0)) bailOut("unbalanced monitors");
  if (scope_->frame.locks != 0) unlock(scope_->lockedObject(0));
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
