// The compiler's own stubs.
#pragma once

#include <cstdint>

namespace tosca::jit {

// A slow path passes up to two arguments in Thread::slowPathValues and finds the result in the first, so that it needs
// no register: all of them survive.
enum class SlowPath : uint8_t {
  kNew,
  kNewArray,
  kLateNew,
  kLateNewArray,
  kLock,
  kUnlock,
  kPoll,
  kCountedPoll,
  kReservedZone,
  kCount
};

struct CompilerStubs {
  uintptr_t slowPaths[static_cast<int>(SlowPath::kCount)];
  // Called from a deoptimisation point that traps.
  uintptr_t deoptimize;
  // A call to this is written over what follows a return address, to deoptimise the frames that return there.
  uintptr_t deoptimizeOnReturn;
  // Finds the Method, in rax, for the interface's method in r10 and the class in r11. If the itable lacks it, the
  // answer is a stand-in whose entry selects, or throws, as a callee.
  uintptr_t searchItable;
};

// Generated at the first request.
const CompilerStubs& compilerStubs();

}  // namespace tosca::jit
