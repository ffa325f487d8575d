// Which counts the parser goes by, and the nodes with which counting code gathers them. A method's counts come from
// the longest chain of callers that some tree (compilation/context_profile.h) has for it, or else from the interpreter.
#include "jit/frontend/parser.h"
#include "runtime/base/flags.h"

namespace tosca::jit {

namespace {

// What has not happened here in so many times -XX:CompileThreshold runs is taken not to happen here at all.
constexpr float kRunsToGuess = 2;

// In the tree of the method that is so many calls further out.
const ContextProfile* findContext(const FrameState* caller, Method* method, uint32_t calls) {
  if (calls == 0) return CompilerRecord::existing(method).contexts.get();
  const ContextProfile* outer = findContext(caller->caller, caller->method, calls - 1);
  return outer != nullptr ? outer->findCallee(caller->bci, method) : nullptr;
}

ContextProfile& makeContext(const FrameState* caller, Method* method) {
  if (caller != nullptr) return makeContext(caller->caller, caller->method).callee(caller->bci, method);
  std::unique_ptr<ContextProfile>& root = CompilerRecord::existing(method).contexts;
  if (root == nullptr) root = std::make_unique<ContextProfile>();
  return *root;
}

}  // namespace

void Parser::enterContext() {
  if (compilation_.stage == Stage::kFirst) return;
  Scope& scope = *scope_;
  uint32_t nesting = 0;
  for (const FrameState* state = scope.caller; state != nullptr; state = state->caller) nesting++;
  scope.counted = findContext(scope.caller, scope.method, nesting);
  scope.isCountedHere = scope.counted != nullptr;
  while (scope.counted == nullptr && nesting-- > 0) scope.counted = findContext(scope.caller, scope.method, nesting);
  if (compilation_.stage == Stage::kCounting) scope.counting = &makeContext(scope.caller, scope.method);
}

std::span<const uint32_t> Scope::countersAt(uint32_t at, Row row) const {
  return counted != nullptr ? counted->findCounters(at, row) : std::span<const uint32_t>();
}

const interp::BranchProfile* Scope::branchAt(uint32_t at) const {
  const std::span<const uint32_t> ways = countersAt(at, Row::kBranch);
  if (!ways.empty()) return make<interp::BranchProfile>(ways[0], ways[1]);
  return profile != nullptr ? profile->branchAt(at) : nullptr;
}

bool Parser::mayGuess(float runs) {
  return flags::UseContextProfile && compilation_.mayGuess() && scope_->isCountedHere &&
         (runs >= kRunsToGuess * flags::CompileThreshold || Stress::isOn()) && maySpeculate(Reason::kGuess);
}

void Parser::count(uint32_t* counter) {
  if (build_.isAlive()) build_.append(Op::kCount, Type::kVoid)->counter = counter;
}

void Parser::count(Row row, uint32_t length, uint32_t index) {
  if (scope_->counting != nullptr) count(scope_->counting->counters(scope_->bci, row, length) + index);
}

void Parser::countReceiver(Node* receiver) {
  Scope& scope = *scope_;
  if (scope.counting == nullptr) return;
  // If there is only ever one class, a guard says as much as any count.
  const interp::TypeProfile* seen = scope.typesHere();
  if (seen != nullptr && seen->classes[0] != nullptr && seen->classes[1] == nullptr && seen->others == 0 &&
      !scope.record.hasTrapped(scope.bci, Reason::kClass)) {
    return;
  }
  ReceiverCounts& counts = scope.counting->receivers(scope.bci);
  counts.isExplored = scope.counting->findReceivers(scope.bci) != nullptr;
  Node* arguments[] = {graph_.constant(Type::kLong, reinterpret_cast<int64_t>(&counts)), build_.classOf(receiver)};
  appendLeafCall(addressOf(ReceiverCounts::count), Type::kVoid, arguments);
}

Parser::Receivers Parser::expectedReceivers() {
  const Scope& scope = *scope_;
  const ReceiverCounts* counted = scope.counted != nullptr ? scope.counted->findReceivers(scope.bci) : nullptr;
  Receivers receivers{counted != nullptr ? *counted : ReceiverCounts{}, std::nullopt};
  ReceiverCounts& counts = receivers.counts;
  if (counted != nullptr && counts.others == 0 && mayGuess(counts.total())) {
    receivers.completeness = Reason::kGuess;
  } else if (const interp::TypeProfile* seen = typeProfile();
             seen != nullptr && (counted == nullptr || seen->others == 0)) {
    // Beside newer counts, it only says which classes can come.
    for (int i = 0; i < 2; i++) {
      if (seen->classes[i] != nullptr) counts.add(seen->classes[i], counted == nullptr ? seen->counts[i] : 0);
    }
    counts.others += seen->others;
    if (counts.others == 0 && maySpeculate(Reason::kClass)) receivers.completeness = Reason::kClass;
  }
  for (const Class* type : counts.classes) {
    if (type != nullptr) compilation_.dependOn(type);
  }
  return receivers;
}

}  // namespace tosca::jit
