// The passes between the parser and the register allocator.
#pragma once

#include "jit/compilation/compilation.h"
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
  bool needsChange = false;  // it has run before, and runs again only if the pass before it has changed the graph
};

// Turns the fields of objects that never leave the compiled code into values.
bool replaceScalars(Compilation& compilation);
// Sends the graph through the builder again, inlining calls and cloning blocks on the way, if that promises anything.
bool rebuild(Compilation& compilation);
// Moves invariants, loads of fields and range checks out of loops. Each part has a flag.
bool optimizeLoops(Compilation& compilation);
// Replaces short, unpredictable branches with conditional moves.
bool convertBranches(Compilation& compilation);
// Rebuilds the graph if a loop is worth vectorising or unrolling. That is best judged when the loops are at their
// simplest.
bool expandLoops(Compilation& compilation);
// Joins critical sections of one monitor that follow each other closely. No pass may rebuild the graph after it.
bool coarsenLocks(Compilation& compilation);
// Moves constants, masks and truncations into the loads and stores beside them.
bool foldAddresses(Compilation& compilation);

// Removing an object can tell a call its target, and inlining that call can let the next object go.
constexpr Pass kPasses[] = {
    {"Escape analysis", replaceScalars, &flags::DoEscapeAnalysis},
    {"Rebuilding", rebuild, &flags::RebuildGraph},
    {"Escape analysis 2", replaceScalars, &flags::DoEscapeAnalysis, true},
    {"Rebuilding 2", rebuild, &flags::RebuildGraph, true},
    {"Loops", optimizeLoops, &flags::UseCompiler},
    {"Conditional moves", convertBranches, &flags::UseConditionalMoves},
    {"Vectors and unrolling", expandLoops, &flags::RebuildGraph},
    {"Lock coarsening", coarsenLocks, &flags::CoarsenLocks},
    {"Addresses", foldAddresses, &flags::UseMemoryOperands},
};

// Comes last, and fits the graph to x86: implicit null checks, memory operands, and the write barriers that can go.
void lower(Graph& graph);
// Then nothing moves any more: each exit takes its state, and the nodes that have no machine code go.
void dropMarkers(Graph& graph);

}  // namespace tosca::jit
