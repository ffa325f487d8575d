// The order in which a method's blocks are parsed, and the phis where they meet.
#include "jit/frontend/parser.h"
#include "runtime/base/flags.h"
#include "runtime/threads/safepoint.h"

namespace tosca::jit {

namespace {

constexpr uint32_t kMostNodes = 60'000;
constexpr uint32_t kUnrolledCopies = 4;
constexpr float kLeastRoundsToUnroll = 16;

}  // namespace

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
  const float rounds = roundsOf(header);
  const uint32_t copies = isWorthUnrolling(header, rounds) ? kUnrolledCopies : 1;
  resume(*newSuccessor(preheader, path_, rounds / copies));
  forgetMemory();
  Block* block = path_.block;
  const AbstractFrame before = scope.copyFrame();
  for (uint32_t slot = 0; slot < scope.code.maxLocals + before.depth; slot++) {
    const Node* value = before.slots[slot];
    if (value == nullptr) continue;
    bool mayChange =
        slot < scope.code.maxLocals ? scope.flow.isAssignedInLoop(header, slot) : value->op != Op::kUnallocated;
    if (mayChange) scope.frame.slots[slot] = graph_.addPhi(block, value->type);
  }
  const AbstractFrame inside = scope.copyFrame();
  beginInstruction(scope.bci);
  path_.checkpoint = appendSafepoint(graph_.newNode(Op::kPoll, Type::kVoid), false)->state;

  int32_t outerHeader = std::exchange(scope.loopHeader, header);
  for (uint32_t copy = 1;; copy++) {
    parseBlock(header);
    parseBlocks(header + 1, scope.flow.blocks()[header].loopEnd);
    if (copy == copies || scope.waiting[header] == nullptr) break;
    mergeFrames(std::exchange(scope.waiting[header], nullptr));
  }
  scope.loopHeader = outerHeader;
  closeLoop(block, std::exchange(scope.waiting[header], nullptr), before, inside);
}

// `before` is the frame in the preheader, and `inside` the one in the header, with its phis.
void Parser::closeLoop(Block* block, Path* backEdges, const AbstractFrame& before, const AbstractFrame& inside) {
  const Scope& scope = *scope_;
  if (backEdges == nullptr) block->nodes.removeAt(0);  // the poll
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
      // The only value on the stack that gets no phi is an object whose allocation is still to come.
      bool isPromise = slot - scope.code.maxLocals < before.depth && phi != nullptr;
      for (Path* path = backEdges; isPromise && path != nullptr; path = path->next) {
        if (path->frame.slots[slot] != phi) bailOut("an uninitialised object is used");
      }
      continue;
    }
    phi->inputs = makeSpan<Node*>(block->predecessors.size());
    uint32_t index = 0;
    phi->inputs[index++] = before.slots[slot];
    for (Path* path = backEdges; path != nullptr; path = path->next) phi->inputs[index++] = path->frame.slots[slot];
  }
}

// Unrolling is parsing the body again where it would go back. Each copy keeps its test, but they share one poll and one
// jump, which matters only if the body is next to nothing.
bool Parser::isWorthUnrolling(uint32_t header, float rounds) const {
  const Scope& scope = *scope_;
  if (rounds < kLeastRoundsToUnroll) return false;
  uint32_t bytes = 0;
  for (uint32_t position = header; position < scope.flow.blocks()[header].loopEnd; position++) {
    const MethodFlow::Block& block = scope.flow.blocks()[position];
    if (position != header && block.loopEnd != 0) return false;
    for (Instruction instruction : classfile::Instructions(scope.code, block.start, block.lastBci + 1)) {
      bytes += instruction.nextBci() - instruction.bci();
      if (classfile::isInvoke(instruction.opcode()) || bytes > flags::LoopUnrollLimit) return false;
    }
  }
  return true;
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

}  // namespace tosca::jit
