// The optimisations that optimizeLoops() makes on each loop.
#pragma once

#include "jit/passes/preheader.h"

namespace tosca::jit {

void hoistInvariants(Preheader& preheader);    // loop_invariants.cpp
void carryFields(Preheader& preheader);        // loop_fields.cpp
void removeRangeChecks(Preheader& preheader);  // range_checks.cpp

}  // namespace tosca::jit
