// Which calls are inlined. The decision is made when the parser gets to the call, from the callee's size and from how
// often the call has run.
#include "interp/tiering.h"
#include "jit/frontend/parser.h"
#include "runtime/base/flags.h"

namespace tosca::jit {

using classfile::VmAnnotation;

namespace {

constexpr uint32_t kTrivialBytes = 10;  // no longer than the call itself
constexpr uint32_t kDeepestNesting = 80;
constexpr uint32_t kMostForcedBytes = 20'000;
constexpr uint32_t kLargeCompiledBytes = 1500;
constexpr int kDeepestRecursion = 2;
// As shares of -XX:CompileThreshold: how often a call must have run to be frequent, and to matter at all.
constexpr float kFrequent = 0.15F;
constexpr float kRare = 0.005F;

}  // namespace

Parser::Verdict Parser::judgeInlining(MethodRecord& callee, float frequency) const {
  const Method* method = callee.method;
  if (method->kind != MethodKind::kBytecode) return {false, method->isAbstract() ? "abstract method" : "native method"};
  if (!flags::Inline) return {false, "inlining is off"};
  if (callee.isExcluded || callee.isNeverInlined) return {false, "disallowed by CompileCommand"};
  if (method->has(VmAnnotation::kDontInline)) return {false, "don't inline by annotation"};
  if (method->holder->state == ClassState::kLoaded) return {false, "class not linked"};
  if (callee.whyNotCompilable != nullptr) return {false, "not compilable"};
  if (nesting_ >= kDeepestNesting || parsedInlined_ > kMostForcedBytes) return {false, "size > DesiredMethodLimit"};

  uint32_t bytes = method->code().size();
  float weight = scope_->profile != nullptr || flags::UseInterpreter
                     ? frequency * entries_ / (flags::CompileThreshold + 1)
                     : kRare;
  Verdict verdict{true, weight >= kFrequent ? "inline (hot)" : "inline"};
  if (method->has(VmAnnotation::kForceInline)) {
    verdict.reason = "force inline by annotation";
  } else {
    int recursion = 0;
    for (const Scope* scope = scope_; scope != nullptr; scope = scope->caller) {
      recursion += scope->method == method ? 1 : 0;
    }
    if (recursion > kDeepestRecursion) return {false, "recursive inlining is too deep"};
    if (scope_->level >= flags::MaxInlineLevel) return {false, "inlining too deep"};
    if (callee.isAlwaysInlined) {
      verdict.reason = "force inline by CompileCommand";
    } else if (bytes > kTrivialBytes) {
      if (weight < kRare) return {false, "call site not reached"};
      if (bytes > flags::FreqInlineSize && weight >= kFrequent) return {false, "hot method too big"};
      if (bytes > flags::MaxInlineSize && weight < kFrequent) return {false, "too big"};
      if (callee.compiledBytes > kLargeCompiledBytes) return {false, "already compiled into a big method"};
      if (parsedInlined_ + bytes > flags::InlineBudget * (bytes <= flags::MaxInlineSize ? 2 : 1)) {
        return {false, "size > DesiredMethodLimit"};
      }
    }
  }
  return callee.flow().problem == nullptr ? verdict : Verdict{false, callee.flow().problem};
}

void Parser::logInlining(const Method* callee, Verdict verdict) {
  if (compilation_.listing == nullptr) return;
  compilation_.listing->inlining.push_back({scope_->bci, nesting_, callee, verdict.inlines, verdict.reason});
}

void Parser::inlineMethod(MethodRecord& callee, Arguments arguments, Path*& outcomes) {
  Scope scope(callee, scope_);
  scope.level = scope_->level + (callee.method->has(VmAnnotation::kForceInline) ? 0 : 1);
  scope.returned = outcomes;
  size_t frameBytes = interp::interpretedFrameBytes(callee.method);
  compilation_.interpretedBytes = std::max(compilation_.interpretedBytes, interpretedBytes_ += frameBytes);
  compilation_.inlinedBytes += scope.code.size();
  if (!callee.method->isStatic() && arguments[0]->op == Op::kPhi) {
    learnVerifiedType(arguments[0], callee.method->holder);
  }
  const FrameState* callersCheckpoint = path_.checkpoint;
  scope_ = &scope;
  nesting_++;
  beginMethod(arguments);
  jumpTo(0, scope.frame);
  parseBlocks(0, scope.flow.blocks().size());
  nesting_--;
  scope_ = scope.caller;
  origin_.method = scope_->method;
  origin_.bci = scope_->bci;
  interpretedBytes_ -= frameBytes;

  // A state inside the callee is larger than a new one would be.
  for (Path* path = scope.returned; path != outcomes; path = path->next) {
    if (path->checkpoint != callersCheckpoint) path->checkpoint = nullptr;
  }
  outcomes = scope.returned;
}

}  // namespace tosca::jit
