// The order in which a method's blocks are parsed, and the phis where they meet.
#include "jit/frontend/parser.h"
#include "runtime/threads/safepoint.h"

namespace tosca::jit {

bool Scope::isOutsideLoop(uint32_t header, uint32_t target) const {
  const uint32_t next = flow.positionAt(target);
  return next < header || next >= flow.blocks()[header].loopEnd;
}

// Code that is entered in the middle of a loop first finishes the current round in a copy of its own, which then falls
// into the loop's header. That way every loop of the graph has one entry.
void Parser::parseBlocks(uint32_t first, uint32_t end) {
  Scope& scope = *scope_;
  for (uint32_t position = first; position < end;) {
    uint32_t loopEnd = scope.flow.blocks()[position].loopEnd;
    if (loopEnd == 0) {
      if (scope.waiting[position] != nullptr) {  // otherwise every way to it has been pruned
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
  count(Row::kLoop, 2, 0);
  Node* loopEntry = build_.append(Op::kLoopEntry, Type::kVoid);
  loopEntry->state = stateBefore();

  Block* block = build_.openLoop(roundsOf(header));
  const AbstractFrame entry = scope.frame;
  // The back edges have not been parsed yet, so whatever the loop may change gets a phi now. cleanUp() removes those
  // that turn out to choose nothing. An object that waits for its constructor can only come round as it went in.
  entry.locals.forEach([&](uint32_t local, Node* value) {
    if (scope.flow.isAssignedInLoop(header, local)) scope.frame.locals.set(local, graph_.addPhi(block, value->type));
  });
  entry.stack.forEach([&](uint32_t place, Node* value) {
    if (value->op != Op::kUnallocated) scope.frame.stack.set(place, graph_.addPhi(block, value->type));
  });
  const AbstractFrame inside = scope.frame;
  beginInstruction(scope.bci);  // again, so that the poll's state has the phis
  appendSafepoint(graph_.newNode(Op::kPoll, Type::kVoid), false);
  count(Row::kLoop, 2, 1);

  int32_t outerHeader = std::exchange(scope.loopHeader, header);
  parseBlock(header);
  parseBlocks(header + 1, scope.flow.blocks()[header].loopEnd);
  scope.loopHeader = outerHeader;
  Path* backEdges = std::exchange(scope.waiting[header], nullptr);
  checkLocksAtBackEdges(backEdges, entry);
  build_.closeLoop(block, backEdges, entry, inside);
}

// The locks have no phis, so they must come round as they went in.
void Parser::checkLocksAtBackEdges(const Path* backEdges, const AbstractFrame& entry) const {
  for (const Path* path = backEdges; path != nullptr; path = path->next) {
    entry.locks.forEachDifference(path->frame.locks, [&](uint32_t /*index*/) { bailOut("unbalanced monitors"); });
  }
}

// The interpreter does not count rounds. There they are how often the loop's busiest branch ran, for each time that one
// left the loop.
float Parser::roundsOf(uint32_t header) const {
  const Scope& scope = *scope_;
  if (auto counts = scope.countersAt(scope.flow.blocks()[header].start, Row::kLoop); !counts.empty()) {
    return std::max(1 / shareOf(counts[0], counts[1]), 1.0F);
  }
  if (scope.profile == nullptr) return kRoundsWithoutProfile;
  uint32_t end = scope.flow.blocks()[header].loopEnd;
  float rounds = 0;
  float exits = 0;
  uint32_t innerEnd = 0;  // the branches of inner loops, which end there, tell nothing of the rounds of this one
  for (uint32_t position = header; position < end; position++) {
    const MethodFlow::Block& block = scope.flow.blocks()[position];
    if (position != header) innerEnd = std::max<uint32_t>(innerEnd, block.loopEnd);
    Instruction last(scope.code, block.lastBci);
    const interp::BranchProfile* counts = last.info().isBranch() ? scope.profile->branchAt(block.lastBci) : nullptr;
    if (counts == nullptr) continue;
    float taken = counts->taken;
    float notTaken = last.info().fallsThrough() ? counts->notTaken : 0;
    if (position >= innerEnd) rounds = std::max(rounds, taken + notTaken);
    if (scope.isOutsideLoop(header, last.target())) exits += taken;
    if (notTaken != 0 && scope.isOutsideLoop(header, last.nextBci())) exits += notTaken;
  }
  // A loop with no way out in the counts ends by a switch or an exception, or has not ended yet.
  if (exits == 0) exits = compilation_.isLoopEntry() && !scope.isInlined() ? 0 : scope.profile->calls;
  return std::max(1 / shareOf(exits, rounds), 1.0F);
}

void Parser::parseBlock(uint32_t position) {
  Scope& scope = *scope_;
  isPeeling_ = false;
  // Between blocks the parser holds no object but through the compilation's roots, so a collection need not wait.
  if (compilation_.thread->pollRequested != 0) answerPoll(compilation_.thread);
  if (graph_.nodeCount > mostNodes_) throw Bailout{"too large"};

  scope.position = position;
  const MethodFlow::Block& block = scope.block();
  scope.catches = scope.callerCatches;
  for (uint32_t handler = 0; handler < scope.code.handlers.size() && !scope.catches; handler++) {
    scope.catches = scope.code.handlers[handler].covers(block.start) && !isPruned(handler);
  }
  uint32_t bytes = Instruction(scope.code, block.lastBci).nextBci() - block.start;
  compilation_.parsedBytes += bytes;
  if (scope.isInlined()) compilation_.parsedInlinedBytes += bytes;

  for (Instruction instruction(scope.code, block.start); build_.isAlive(); instruction = instruction.next()) {
    if (instruction.bci() > block.lastBci) {  // it falls through into the next block
      jumpTo(instruction.bci());
      break;
    }
    parseInstruction(instruction);
    build_.finishIfDoomed();
  }
  if (scope.thrown != nullptr) searchHandlers();
}

Node* Parser::mergeFrames(Path* paths) {
  Node* value = build_.merge(paths);
  AbstractFrame& frame = scope_->frame;
  frame = paths->frame;
  if (paths->next == nullptr) return value;
  for (Path* path = paths; path != nullptr; path = path->next) {
    if (path->frame.lockCount != frame.lockCount) bailOut("unbalanced monitors");
  }
  for (ValueList AbstractFrame::* list : {&AbstractFrame::locals, &AbstractFrame::stack, &AbstractFrame::locks}) {
    frame.*list = build_.mergeLists(paths, list);
  }
  return value;
}

void Parser::jumpTo(uint32_t bci) {
  if (!build_.isAlive()) return;
  Scope& scope = *scope_;
  const AbstractFrame& frame = scope.frame;
  // Paths that only meet to return a boolean stay apart, since the caller is likely to branch on it.
  if (Instruction(scope.code, bci).opcode() == Opcode::kIreturn && scope.isInlined() && frame.lockCount == 0 &&
      scope.method->returnType == Type::kBoolean && !scope.method->has(classfile::VmAnnotation::kReservedStackAccess)) {
    build_.suspend(scope.endings.returned, build_.truncate(Type::kBoolean, frame.stack[frame.depth - 1]));
    return;
  }
  uint32_t position = scope.flow.positionAt(bci);
  AbstractFrame& arriving = build_.suspend(scope.waiting[position])->frame;
  arriving = frame;
  // What is dead there is dropped, so that it gets no phi and no state keeps it in a register.
  arriving.stack = frame.stack.prefix(frame.depth);
  frame.locals.forEach([&](uint32_t local, Node* /*value*/) {
    if (!scope.flow.isLive(position, local)) arriving.locals.set(local, nullptr);
  });
}

}  // namespace tosca::jit
