// Why compiled code gives up and returns to the interpreter. Each speculation is made at one bytecode for one reason,
// and once it has failed there it is not made again. Code is thrown away only for a trap that is news, so no method is
// compiled again and again for the same one.
#pragma once

#include <cstdint>

#include "runtime/base/address_map.h"

namespace tosca {
struct Method;
}

namespace tosca::jit {

enum class Reason : uint8_t {
  kNull,        // a reference is not null
  kCheck,       // a bounds, cast, store or zero check passes
  kUnresolved,  // an instruction that has not been linked does not run
  kIntrinsic,   // an intrinsic does not decline
  // These rest on the profile.
  kUnreached,
  kClass,
  kGuess,  // either of those two, from the counts of one calling context
  // These are made at a loop's header.
  kInvariant,            // a check that every round makes passes before the loop
  kOccasionalInvariant,  // so does one that only some rounds make
  kRange,                // a check passes for every value of the loop's counter
};

constexpr const char* nameOf(Reason reason) {
  constexpr const char* kNames[] = {"null",  "check",     "unresolved",           "intrinsic", "unreached", "class",
                                    "guess", "invariant", "occasional invariant", "range"};
  return kNames[static_cast<int>(reason)];
}

struct Trap {
  Low<Method> method;
  uint16_t bci = 0;
  Reason reason = Reason::kNull;
  bool isExpected = false;  // it had been taken before this compilation, which had no better way than to exit again
};

}  // namespace tosca::jit
