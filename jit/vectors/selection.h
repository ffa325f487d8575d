// Turns a loop's nodes into a vector program.
#pragma once

#include "jit/graph/vector_program.h"
#include "jit/vectors/loop_shape.h"

namespace tosca::jit {

struct VectorPlan {
  LoopShape* shape;
  VectorProgram program = {};
  List<Node*> scalars = {};  // its inputs after the pointers: invariants, and phis of the loop's header
};

// Null if the processor has no instructions for the loop, or too few registers, or if they would gain nothing.
const VectorPlan* planVectors(LoopShape& shape, int vectorBytes);

// False if there are too few (vector_registers.cpp).
bool assignVectorRegisters(VectorProgram& program);

}  // namespace tosca::jit
