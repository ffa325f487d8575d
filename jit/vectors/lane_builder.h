// Adds steps to a vector program. It knows AVX2, and makes up for what that lacks; it knows nothing of the graph.
//
// The lanes of one program are of several widths, but equally many. So a narrow value fills only the low part of its
// register.
#pragma once

#include <asmjit/x86.h>

#include "jit/graph/vector_program.h"

namespace tosca::jit {

// All ones in the lanes where something holds; or, since x86 has only some comparisons, in those where it does not.
struct Mask {
  Lanes lanes;
  bool isInverted = false;
};

class LaneBuilder {
 public:
  using Instruction = asmjit::x86::Inst::Id;

  explicit LaneBuilder(VectorProgram& program) : program_(program), steps_(&program.body) {}

  static int64_t signBitOf(int width) { return int64_t{1} << (8 * width - 1); }

  int widest() const { return widest_; }
  // From now on, steps run once after the last round.
  void beginFinish();

  Lanes add(const VectorStep& step);
  Lanes compute(Instruction instruction, int width, std::array<Lanes, 3> operands, int immediate = -1);
  Lanes broadcast(uint32_t input, int width);
  Lanes constant(int64_t value, int width);
  // `valueOf` gets which of the rounds in use a lane has, and how many they are. The other lanes are zero.
  Lanes constantByRound(int width, FunctionRef<int64_t(int round, int rounds)> valueOf);

  // The same in every lane, used or not. `valueOf` gets how many are in use.
  Lanes constantByRounds(int width, FunctionRef<int64_t(int rounds)> valueOf);

  // Keeps the low bytes of each lane, or extends them.
  Lanes resize(Lanes lanes, int width, bool isSigned = true);
  // Add, Sub, And, Or or Xor.
  Lanes arithmetic(Op op, Lanes left, Lanes right);
  // The ranges are of the values that the lanes stand for. Not for bytes.
  Lanes multiply(Lanes left, Range leftRange, Lanes right, Range rightRange);
  // By the immediate, or else by the lanes of `counts`. Bytes and shorts only by the immediate, and bytes not by kShr.
  Lanes shift(Op op, Lanes lanes, int immediate, Lanes counts = {});
  Lanes flipSign(Lanes lanes) { return arithmetic(Op::kXor, lanes, constant(signBitOf(lanes.width), lanes.width)); }
  Lanes countBits(Lanes lanes);
  Lanes reverseBytes(Lanes lanes);
  // With Java's answers for NaN, and for what is too large.
  Lanes floatToInt(Lanes lanes);

  Mask compareIntegers(Lanes left, Condition condition, Lanes right);
  Mask compareFloats(Lanes left, Condition condition, Lanes right, bool isNanLess);
  Lanes choose(Mask mask, Lanes ifTrue, Lanes ifFalse);
  Lanes keepIf(Mask mask, Lanes lanes);
  // The minimum for kLess, and else the maximum, of signed integers.
  Lanes prefer(Condition condition, Lanes left, Lanes right);
  // As Math.min and Math.max have it: NaN wins, and -0.0 is less than 0.0.
  Lanes preferFloat(bool isMinimum, Lanes left, Lanes right);
  // Brings the upper half of the lowest so many bytes down to their lower half.
  Lanes upperHalf(Lanes lanes, int bytes);

  Origin origin;  // of the steps that are added

 private:
  Lanes halve(Lanes lanes);
  Lanes constantByLane(int width, FunctionRef<int64_t(int lane, int rounds)> valueOf);
  Lanes pattern(int width, FunctionRef<uint8_t(int byte)> byteAt);

  VectorProgram& program_;
  List<VectorStep*>* steps_;
  int widest_ = 1;
};

}  // namespace tosca::jit
