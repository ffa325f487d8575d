// The passes between the parser and the register allocator, in the order in which they run.
#pragma once

#include "jit/compilation.h"

namespace tosca::jit {

// Follows replacements, drops phis that choose nothing and nodes that nobody needs, and counts uses.
void cleanUp(Graph& graph);

// Fills in Graph::loops, Block::loop and Block::isCold.
void findLoops(Graph& graph);

// Turns the fields of objects that never leave the compiled code into values. True if it found any.
bool replaceScalars(Graph& graph);

// Moves invariants and range checks out of loops, and removes the LoopEntry nodes.
void optimizeLoops(Compilation& compilation);

// True if it replaced any branch with conditional moves.
bool convertBranches(Graph& graph);

// Fits the graph to x86: implicit null checks, memory operands, and the card marks that can go.
void lower(Graph& graph);

}  // namespace tosca::jit
