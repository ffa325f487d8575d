#include "jit/frontend/inlining_policy.h"

#include "runtime/base/flags.h"

namespace tosca::jit {

using classfile::VmAnnotation;

namespace {

// Inlining saves a call and shows the callee its arguments. It costs code, compile time and registers. So the more
// often a call has run, the larger a callee it may have. Sizes are bytes of bytecode unless they say otherwise.

// A callee this small makes no more code than its call would.
constexpr uint32_t kTrivialBytes = 10;
// Even forced inlining stops at these: the parser recurses for each level, and method handles can nest without end.
constexpr uint32_t kDeepestNesting = 80;
constexpr uint32_t kMostForcedBytes = 20'000;
// In bytes of hot machine code. A callee that came out so large has inlined much itself, and would do so again here.
constexpr uint32_t kLargeCompiledBytes = 1500;
// Each copy of a recursive method saves a share of its calls, and the first ones save the most.
constexpr uint32_t kDeepestRecursion = 2;
// Small callees may overdraw -XX:InlineBudget by this factor, so that large ones early in a method do not starve them.
constexpr uint32_t kSmallCalleeOverdraft = 2;
// As shares of -XX:CompileThreshold: how often a call must have run to be frequent, and to matter at all.
constexpr float kFrequent = 0.15F;
constexpr float kRare = 0.005F;
// Code that has stayed hot is run so often that a smaller share of its runs matters, and it may nest twice as deep.
constexpr float kHotWeightFactor = 3;
// There, a call with this weight may exceed the limits on sizes by these factors.
constexpr float kVeryFrequent = 1.5F;
constexpr uint32_t kHotSizeFactor = 2;
constexpr uint32_t kHotCompiledFactor = 3;
// Under stress, one call in so many is refused for no reason, and one in so many is taken to be frequent.
constexpr uint32_t kStressedRefusalOdds = 8;
constexpr uint32_t kStressedEagernessOdds = 4;

// How many of the activations that have been inlined around a call are of such a method.
template <typename Predicate>
uint32_t countInlined(const FrameState* state, Predicate counts) {
  uint32_t count = 0;
  for (; state->caller != nullptr; state = state->caller) count += counts(state->method) ? 1 : 0;
  return count;
}

uint32_t nestingOf(const FrameState* state) {
  return countInlined(state, [](const Method* /*method*/) { return true; });
}

}  // namespace

Verdict judgeInlining(Compilation& compilation, CompilerRecord& callee, const FrameState* caller, float frequency) {
  const Method* method = callee.method;
  if (method->kind != MethodKind::kBytecode) return {false, method->isAbstract() ? "abstract method" : "native method"};
  if (method->isInterpretedOnly) return {false, "an agent watches it"};
  if (!flags::Inline) return {false, "inlining is off"};
  if (callee.isExcluded || callee.isNeverInlined) return {false, "disallowed by CompileCommand"};
  if (method->has(VmAnnotation::kDontInline)) return {false, "don't inline by annotation"};
  if (method->has(VmAnnotation::kChangesCurrentThread) &&
      !compilation.method()->has(VmAnnotation::kChangesCurrentThread)) {
    return {false, "method changes current thread"};
  }
  if (method->holder->state == ClassState::kLoaded) return {false, "class not linked"};
  if (callee.whyNotCompilable != nullptr) return {false, "not compilable"};
  const uint32_t spent = compilation.parsedInlinedBytes;
  if (nestingOf(caller) >= kDeepestNesting || spent > kMostForcedBytes) return {false, "size > DesiredMethodLimit"};
  if (compilation.stress.oneIn(kStressedRefusalOdds)) return {false, "stress"};

  uint32_t bytes = method->code().size();
  // How often the call has run, as a share of the threshold. With no profile, each call just matters.
  float weight = flags::UseInterpreter ? frequency * compilation.entries / (flags::CompileThreshold + 1) : kRare;
  const bool hasStayedHot = compilation.stage != Stage::kFirst;
  if (hasStayedHot) weight *= kHotWeightFactor;
  if (compilation.stress.oneIn(kStressedEagernessOdds)) weight = kFrequent;
  Verdict verdict{true, weight >= kFrequent ? "inline (hot)" : "inline"};
  if (method->has(VmAnnotation::kForceInline)) {
    verdict.reason = "force inline by annotation";
  } else {
    const uint32_t recursion = countInlined(caller, [&](const Method* other) { return other == method; }) +
                               (method == compilation.method() ? 1 : 0);
    // The adapters of method handles are forced, and do not count as levels.
    const uint32_t level =
        countInlined(caller, [](const Method* other) { return !other->has(VmAnnotation::kForceInline); });
    if (recursion > kDeepestRecursion) return {false, "recursive inlining is too deep"};
    if (level >= flags::MaxInlineLevel * (hasStayedHot ? 2 : 1)) return {false, "inlining too deep"};
    if (callee.isAlwaysInlined) {
      verdict.reason = "force inline by CompileCommand";
    } else if (bytes > kTrivialBytes) {
      if (weight < kRare) return {false, "call site not reached"};
      const bool isVeryFrequent = hasStayedHot && weight >= kVeryFrequent;
      const uint32_t factor = isVeryFrequent ? kHotSizeFactor : 1;
      if (bytes > flags::FreqInlineSize * factor && weight >= kFrequent) return {false, "hot method too big"};
      if (bytes > flags::MaxInlineSize && weight < kFrequent) return {false, "too big"};
      // The code of a recursive method is large because of the very copies that are to be made again.
      if (callee.compiledBytes > kLargeCompiledBytes * (isVeryFrequent ? kHotCompiledFactor : 1) &&
          !(hasStayedHot && recursion != 0)) {
        return {false, "already compiled into a big method"};
      }
      if (spent + bytes > flags::InlineBudget * factor * (bytes <= flags::MaxInlineSize ? kSmallCalleeOverdraft : 1)) {
        return {false, "size > DesiredMethodLimit"};
      }
    }
  }
  return callee.flow().problem == nullptr ? verdict : Verdict{false, callee.flow().problem};
}

void logInlining(const Compilation& compilation, const FrameState* caller, const Method* callee, Verdict verdict) {
  if (compilation.report == nullptr) return;
  compilation.report->inlining.push_back({caller->bci, nestingOf(caller), callee, verdict.inlines, verdict.reason});
}

}  // namespace tosca::jit
