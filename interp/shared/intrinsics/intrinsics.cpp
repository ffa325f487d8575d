#include "interp/shared/intrinsics/intrinsics.h"

#include <algorithm>
#include <cmath>

#include "interp/shared/intrinsics/leaves.h"
#include "runtime/base/flags.h"
#include "runtime/jdk/math_natives.h"
#include "runtime/objects/method.h"

namespace tosca::interp {

namespace {

using enum IntrinsicKind;
using enum Effect;
using namespace leaves;

const Intrinsic kIntrinsics[] = {
    {},
#define SUPPLY(className, name, descriptor, versions, ...) {__VA_ARGS__},
#define TEMPLATE(...) __VA_ARGS__
#define LEAF(how, ...) .kind = kLeaf, .effect = how, .leaf = reinterpret_cast<const void*>(&__VA_ARGS__)
#define REAL_FUNCTION(function) .kind = kRealFunction, .effect = kPure, .leaf = reinterpret_cast<const void*>(&function)
#define SHORTCUT(...) .kind = kLeaf, .isShortcut = true, .leaf = reinterpret_cast<const void*>(&__VA_ARGS__)
#include "runtime/library/supplied.def"
};

bool isEnabled(const Intrinsic& intrinsic) {
  if (intrinsic.kind == kFusedMultiplyAdd) return __builtin_cpu_supports("fma");
  if (intrinsic.leaf == nullptr) return intrinsic.kind != kNone;
  return flags::UseLeafIntrinsics && !(intrinsic.isShortcut && flags::UseCompiler);
}

}  // namespace

std::string_view Intrinsic::name() const { return library::suppliedMethod(this - kIntrinsics).name; }
std::string_view Intrinsic::descriptor() const { return library::suppliedMethod(this - kIntrinsics).descriptor; }

const Intrinsic& firstIntrinsicOf(IntrinsicKind kind) {
  return *std::ranges::find(kIntrinsics, kind, &Intrinsic::kind);
}

std::span<const Intrinsic> allIntrinsics() { return kIntrinsics; }

const Intrinsic* intrinsicOf(const Method* method) {
  const Intrinsic& intrinsic = kIntrinsics[method->suppliedRow];
  return isEnabled(intrinsic) ? &intrinsic : nullptr;
}

}  // namespace tosca::interp
