// Methods of the JDK that the compiler turns into nodes of its own, because it can then fold them.
// runtime/library/supplied.def says which method is which.
#pragma once

#include <cstdint>

namespace tosca {
struct Method;
}

namespace tosca::jit {

enum class Builtin : uint8_t {
  kNone,
  kObjectInit,
  kGetClass,
  kClone,
  kMinimum,
  kMaximum,
  kAbsolute,
  kAddExact,  // these three in the order of Op
  kSubtractExact,
  kMultiplyExact,
  kPower,
  kCheckIndex,
  kBox,
  kReachabilityFence,
  kRefersTo,
  kIsCompileConstant,
  kProfileBoolean,
  kGetChar,
  kPutChar,
  kGetCallerClass,
  kFillInStackTrace,
  kOnlyForAgents,
  // These have a java.lang.Class among their arguments.
  kIsInstance,
  kCast,
  kIsAssignableFrom,
  kIsArray,
  kIsPrimitive,
  kIsInterface,
  kNewArray,
  kAllocateInstance,
};

Builtin builtinOf(const Method* method);

}  // namespace tosca::jit
