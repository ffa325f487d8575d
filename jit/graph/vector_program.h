// What a VectorRounds node runs: the body of a loop as vector instructions, each of which does the work of several
// rounds, one in each lane. It has no branches, so it needs no graph, and gets its registers apart from the method's.
//
//   sum += a[i] * k         setup    v0 = k in every lane;  v1 = sum, 0, 0, ...
//                           body     v2 = a[i], a[i + 1], ...;  v3 = v2 * v0;  v4 = v1 + v3;  v1 := v4
//                           finish   add up the lanes of v1
//
// The last rounds do not fill the lanes. Then the body runs with fewer of them in use. The others hold garbage, which
// reaches no memory, no test and no value that is carried on.
#pragma once

#include <array>
#include <cstdint>

#include "jit/graph/graph.h"

namespace tosca::jit {

constexpr int kLargestVectorBytes = 32;
using VectorBits = std::array<uint8_t, kLargestVectorBytes>;

struct VectorStep;

// A step's register, seen as lanes of so many bytes.
struct Lanes {
  VectorStep* step = nullptr;
  int width = 0;
};

struct VectorStep {
  enum class Kind : uint8_t {
    kCompute,   // `instruction` of the operands, and of the immediate if there is one
    kInput,     // `instruction` of the scalar that is input `index` of the node
    kConstant,  // `constants`
    kLoad,      // from pointer `index`, plus `displacement`
    kStore,     // the operand, likewise
    kLeaveIf,   // stops before these rounds, if the operand is true in a lane where the second is set
    kLeaveUnless,
    kCarry,  // the second operand takes the place of the first, for the next rounds
  };

  Kind kind;
  int width;  // of its lanes, in bytes
  uint32_t instruction = 0;
  std::array<Lanes, 3> operands = {};
  int immediate = -1;
  uint32_t index = 0;
  int32_t displacement = 0;
  List<VectorBits> constants = {};  // one; or else one for each power of two of lanes in use
  bool overwritesFirst = false;     // the instruction takes its first operand in the register of its result
  bool keepsUnusedLanes = false;    // a kCarry changes only those that are in use
  bool isCarried = false;           // an input that a kCarry changes

  Origin origin = {};  // for the profiler

  bool hasResult() const { return kind <= Kind::kLoad; }
  bool leaves() const { return kind == Kind::kLeaveIf || kind == Kind::kLeaveUnless; }

  // ---- From assignVectorRegisters() ----
  bool isInSetup = false;  // it runs once, and keeps its register
  bool isFolded = false;   // it is a memory operand of its one user
  uint32_t uses = 0;
  uint8_t reg = 0;
};

// The node's inputs are the count of rounds, then an array and an offset in bytes for each pointer, then the scalars.
struct VectorProgram {
  static constexpr uint32_t kMostPointers = 7;
  static constexpr uint32_t kFirstPointerInput = 1;

  int lanes = 0;
  int direction = 1;  // or -1 if the rounds go down the arrays; the first round is then in the last lane in use
  uint32_t pointerCount = 0;
  bool mayFault = false;   // in a mapped file that has shrunk; then it stops as after a test
  List<VectorStep*> body;  // with those of the setup among them
  List<VectorStep*> finish;
  List<VectorStep*> results;  // the first lane of each is a reduction's
};

}  // namespace tosca::jit
