// What the compiler checks of its own work, with -XX:+VerifyGraph and always in a checked build. A breach is fatal, and
// its message names the method, the stage, the rule and the node.
#pragma once

#include "jit/compilation/compilation.h"

namespace tosca::jit {

struct Plan;

inline bool isChecking() {
#ifdef NDEBUG
  return flags::VerifyGraph;
#else
  return true;
#endif
}

// Of a clean graph, or one that has just been lowered: its shape, types, dependences and states.
void verifyGraph(Compilation& compilation, const char* stage);

// That each instruction, frame state and reference map finds its values where the plan says.
void verifyAllocation(const Compilation& compilation, const Plan& plan);

// That each step of the node's program finds its operands. Part of verifyGraph().
void verifyVectorRounds(const Node& node, FunctionRef<void(bool holds, const char* rule)> require);

[[noreturn]] void reportBreach(const Compilation& compilation, const char* stage, const char* rule, const Node& node);

}  // namespace tosca::jit
