// The passes between the parser and the register allocator.
#pragma once

#include "jit/compilation.h"
#include "runtime/base/flags.h"

namespace tosca::jit {

// Follows replacements, drops phis that choose nothing and nodes that nobody needs, and counts uses.
void cleanUp(Graph& graph);

// Fills in Graph::loops, Block::loop and Block::isCold.
void findLoops(Graph& graph);

// Each pass gets a clean graph, and says whether it has changed it, in which case the two above run again.
struct Pass {
  const char* name;
  bool (*run)(Compilation& compilation);
  const bool* isOn;
};

// Turns the fields of objects that never leave the compiled code into values.
bool replaceScalars(Compilation& compilation);
// Moves invariants and range checks out of loops. Each half has a flag.
bool optimizeLoops(Compilation& compilation);
// Replaces short, unpredictable branches with conditional moves.
bool convertBranches(Compilation& compilation);

constexpr Pass kPasses[] = {
    {"Escape analysis", replaceScalars, &flags::DoEscapeAnalysis},
    {"Loops", optimizeLoops, &flags::UseCompiler},
    {"Conditional moves", convertBranches, &flags::UseConditionalMoves},
};

// Comes last, and fits the graph to x86: implicit null checks, memory operands, and the card marks that can go.
void lower(Graph& graph);

}  // namespace tosca::jit
