// Which blocks are worth having more than once: loop unrolling and tail duplication. The rebuilder does the copying.
#pragma once

#include "jit/compilation/compilation.h"

namespace tosca::jit {

// How often the loop's body should stand in the graph. Each copy keeps its test, but they share one poll and one jump,
// which matters only if the body is next to nothing.
uint32_t copiesToUnroll(Compilation& compilation, const Loop& loop);

// If paths meet in the block only to part again on the value of a phi: that phi. A path on which it is a constant
// knows its way, and gets a copy of the block without the branch.
const Node* decidingPhiOf(const Block& block);

// Whether paths meet in the block only to part on the test that parted them last. Each knows its way, and gets a copy.
bool repeatsBranch(const Block& block);

}  // namespace tosca::jit
