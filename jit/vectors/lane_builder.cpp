#include "jit/vectors/lane_builder.h"

#include <bit>
#include <cstring>

namespace tosca::jit {

using enum asmjit::x86::Inst::Id;
using Kind = VectorStep::Kind;

namespace {

using Instruction = LaneBuilder::Instruction;
using ByWidth = std::array<Instruction, 4>;  // for lanes of 1, 2, 4 and 8 bytes

constexpr int kHalfBytes = 16;  // most instructions treat the halves of a register apart

int indexOf(int width) { return std::countr_zero(static_cast<unsigned>(width)); }

Instruction forWidth(int width, const ByWidth& instructions) {
  assert(instructions[indexOf(width)] != kIdNone && "AVX2 has no such instruction");
  return instructions[indexOf(width)];
}

}  // namespace

void LaneBuilder::beginFinish() { steps_ = &program_.finish; }

Lanes LaneBuilder::add(const VectorStep& step) {
  widest_ = std::max(widest_, step.width);
  steps_->add(make<VectorStep>(step));
  steps_->back()->origin = origin;
  return {steps_->back(), step.width};
}

Lanes LaneBuilder::compute(Instruction instruction, int width, std::array<Lanes, 3> operands, int immediate) {
  return add({Kind::kCompute, width, instruction, operands, immediate});
}

// ---- Constants ----

Lanes LaneBuilder::broadcast(uint32_t input, int width) {
  const Instruction instruction = forWidth(width, {kIdVpbroadcastb, kIdVpbroadcastw, kIdVpbroadcastd, kIdVpbroadcastq});
  return add({.kind = Kind::kInput, .width = width, .instruction = instruction, .index = input});
}

Lanes LaneBuilder::pattern(int width, FunctionRef<uint8_t(int byte)> byteAt) {
  VectorBits bits;
  for (int byte = 0; byte < kLargestVectorBytes; byte++) bits[byte] = byteAt(byte);
  for (VectorStep* step : *steps_) {
    if (step->width == width && step->constants.size() == 1 && step->constants[0] == bits) return {step, width};
  }
  const Lanes lanes = add({Kind::kConstant, width});
  lanes.step->constants.add(bits);
  return lanes;
}

Lanes LaneBuilder::constant(int64_t value, int width) {
  return pattern(width, [&](int byte) -> uint8_t { return value >> (8 * (byte % width)); });
}

Lanes LaneBuilder::constantByLane(int width, FunctionRef<int64_t(int lane, int rounds)> valueOf) {
  const Lanes lanes = add({Kind::kConstant, width});
  for (int rounds = 1; rounds <= program_.lanes; rounds *= 2) {
    VectorBits bits;
    for (int byte = 0; byte < kLargestVectorBytes; byte += width) {
      const int64_t value = valueOf(byte / width, rounds);
      std::memcpy(&bits[byte], &value, width);
    }
    lanes.step->constants.add(bits);
  }
  return lanes;
}

Lanes LaneBuilder::constantByRound(int width, FunctionRef<int64_t(int round, int rounds)> valueOf) {
  return constantByLane(width, [&](int lane, int rounds) {
    return lane < rounds ? valueOf(program_.direction > 0 ? lane : rounds - 1 - lane, rounds) : 0;
  });
}

Lanes LaneBuilder::constantByRounds(int width, FunctionRef<int64_t(int rounds)> valueOf) {
  return constantByLane(width, [&](int /*lane*/, int rounds) { return valueOf(rounds); });
}

// ---- Widths ----

Lanes LaneBuilder::resize(Lanes lanes, int width, bool isSigned) {
  while (lanes.width > width) lanes = halve(lanes);
  if (lanes.width == width) return lanes;
  constexpr ByWidth kSigned[] = {{kIdNone, kIdVpmovsxbw, kIdVpmovsxbd, kIdVpmovsxbq},
                                 {kIdNone, kIdNone, kIdVpmovsxwd, kIdVpmovsxwq},
                                 {kIdNone, kIdNone, kIdNone, kIdVpmovsxdq}};
  constexpr ByWidth kUnsigned[] = {{kIdNone, kIdVpmovzxbw, kIdVpmovzxbd, kIdVpmovzxbq},
                                   {kIdNone, kIdNone, kIdVpmovzxwd, kIdVpmovzxwq},
                                   {kIdNone, kIdNone, kIdNone, kIdVpmovzxdq}};
  return compute(forWidth(width, (isSigned ? kSigned : kUnsigned)[indexOf(lanes.width)]), width, {lanes});
}

// Each half of the register packs its lanes into its first eight bytes, and then those two are put side by side.
Lanes LaneBuilder::halve(Lanes lanes) {
  constexpr int kFirstAndThirdQuarter = 0b10'00;
  const int width = lanes.width;
  const int half = width / 2;
  const Lanes lowBytes = pattern(width, [&](int byte) -> uint8_t { return byte % 8 / half * width + byte % half; });
  Lanes packed = compute(kIdVpshufb, width, {lanes, lowBytes});
  if (program_.lanes * width > kHalfBytes) packed = compute(kIdVpermq, width, {packed}, kFirstAndThirdQuarter);
  return {packed.step, half};
}

Lanes LaneBuilder::upperHalf(Lanes lanes, int bytes) {
  constexpr int kThirdAndFourthQuarter = 0b11'10;
  return bytes > kHalfBytes ? compute(kIdVpermq, lanes.width, {lanes}, kThirdAndFourthQuarter)
                            : compute(kIdVpsrldq, lanes.width, {lanes}, bytes / 2);
}

// ---- Arithmetic ----

Lanes LaneBuilder::arithmetic(Op op, Lanes left, Lanes right) {
  assert(left.width == right.width);
  // Only the last operand can come from memory.
  if (isCommutative(op) && left.step->kind == Kind::kLoad) std::swap(left, right);
  Instruction instruction = op == Op::kAnd ? kIdVpand : op == Op::kOr ? kIdVpor : kIdVpxor;
  if (op == Op::kAdd) instruction = forWidth(left.width, {kIdVpaddb, kIdVpaddw, kIdVpaddd, kIdVpaddq});
  if (op == Op::kSub) instruction = forWidth(left.width, {kIdVpsubb, kIdVpsubw, kIdVpsubd, kIdVpsubq});
  return compute(instruction, left.width, {left, right});
}

Lanes LaneBuilder::multiply(Lanes left, Range leftRange, Lanes right, Range rightRange) {
  const int width = left.width;
  if (width < 8) return compute(forWidth(width, {kIdNone, kIdVpmullw, kIdVpmulld}), width, {left, right});
  const Range ints = rangeOfType(Type::kInt);
  if (leftRange.isWithin(ints) && rightRange.isWithin(ints)) return compute(kIdVpmuldq, width, {left, right});
  // Longs are multiplied by their halves, as on paper.
  Lanes product = compute(kIdVpmuludq, width, {left, right});
  auto addUpperHalf = [&](Lanes factor, Range range, Lanes other) {
    if (range.isWithin({0, UINT32_MAX})) return;
    const Lanes part = compute(kIdVpmuludq, width, {shift(Op::kUshr, factor, 32), other});
    product = arithmetic(Op::kAdd, product, shift(Op::kShl, part, 32));
  };
  addUpperHalf(left, leftRange, right);
  addUpperHalf(right, rightRange, left);
  return product;
}

Lanes LaneBuilder::shift(Op op, Lanes lanes, int immediate, Lanes counts) {
  const int width = lanes.width;
  if (width == 1) {
    // Bytes are shifted in pairs, and then lose the bits that have come from their neighbours.
    assert(op != Op::kShr);
    const int count = std::min(immediate, 8);
    const Lanes pairs = compute(op == Op::kShl ? kIdVpsllw : kIdVpsrlw, width, {lanes}, count);
    return arithmetic(Op::kAnd, pairs, constant(op == Op::kShl ? 0xFF << count : 0xFF >> count, width));
  }
  if (op == Op::kShr && width == 8) {
    // A negative long is complemented, so that the zeros which are shifted in become ones.
    const Lanes sign = compareIntegers(lanes, Condition::kLess, constant(0, width)).lanes;
    return arithmetic(Op::kXor, shift(Op::kUshr, arithmetic(Op::kXor, lanes, sign), immediate, counts), sign);
  }
  constexpr ByWidth kByImmediate[] = {{kIdNone, kIdVpsllw, kIdVpslld, kIdVpsllq},
                                      {kIdNone, kIdVpsraw, kIdVpsrad, kIdNone},
                                      {kIdNone, kIdVpsrlw, kIdVpsrld, kIdVpsrlq}};
  constexpr ByWidth kByLanes[] = {{kIdNone, kIdNone, kIdVpsllvd, kIdVpsllvq},
                                  {kIdNone, kIdNone, kIdVpsravd, kIdNone},
                                  {kIdNone, kIdNone, kIdVpsrlvd, kIdVpsrlvq}};
  const int row = static_cast<int>(op) - static_cast<int>(Op::kShl);
  if (counts.step != nullptr) return compute(forWidth(width, kByLanes[row]), width, {lanes, counts});
  return compute(forWidth(width, kByImmediate[row]), width, {lanes}, immediate);
}

// A table of sixteen counts serves each half of a byte, and then a lane's bytes are added up.
Lanes LaneBuilder::countBits(Lanes lanes) {
  const int width = lanes.width;
  const Lanes table = pattern(width, [](int byte) -> uint8_t { return std::popcount(byte % 16U); });
  const Lanes lowBits = constant(0x0F0F'0F0F'0F0F'0F0F, width);
  auto countLowBits = [&](Lanes bits) {
    return compute(kIdVpshufb, width, {table, arithmetic(Op::kAnd, bits, lowBits)});
  };
  const Lanes low = countLowBits(lanes);
  const Lanes bytes = arithmetic(Op::kAdd, low, countLowBits(shift(Op::kUshr, lanes, 4)));
  if (width == 8) return compute(kIdVpsadbw, width, {bytes, constant(0, width)});
  const Lanes pairs = compute(kIdVpmaddubsw, width, {bytes, constant(0x0101'0101, width)});
  return compute(kIdVpmaddwd, width, {pairs, constant(0x0001'0001, width)});
}

Lanes LaneBuilder::reverseBytes(Lanes lanes) {
  const Lanes order =
      pattern(lanes.width, [&](int byte) -> uint8_t { return (byte % kHalfBytes) ^ (lanes.width - 1); });
  return compute(kIdVpshufb, lanes.width, {lanes, order});
}

// The instructions answer the smallest int for NaN, and for all that does not fit.
Lanes LaneBuilder::floatToInt(Lanes lanes) {
  const Lanes number = keepIf(compareFloats(lanes, Condition::kEqual, lanes, true), lanes);
  if (lanes.width == 8) {
    const Lanes largest = constant(Value(double{INT32_MAX}).asLong(), 8);
    return compute(kIdVcvttpd2dq, 4, {compute(kIdVminpd, 8, {number, largest})});
  }
  const Mask isTooLarge = compareFloats(number, Condition::kGreaterOrEqual, constant(Value(0x1p31F).asLong(), 4), true);
  return arithmetic(Op::kXor, compute(kIdVcvttps2dq, 4, {number}), isTooLarge.lanes);
}

// ---- Choices ----

Mask LaneBuilder::compareIntegers(Lanes left, Condition condition, Lanes right) {
  const int width = left.width;
  if (isEquality(condition)) {
    return {compute(forWidth(width, {kIdVpcmpeqb, kIdVpcmpeqw, kIdVpcmpeqd, kIdVpcmpeqq}), width, {left, right}),
            condition == Condition::kNotEqual};
  }
  if (condition < Condition::kLess) {  // with their top bits flipped, unsigned numbers compare as signed ones
    left = flipSign(left);
    right = flipSign(right);
  }
  const bool isInverted = condition == Condition::kLessOrEqual || condition == Condition::kGreaterOrEqual ||
                          condition == Condition::kBelowOrEqual || condition == Condition::kAboveOrEqual;
  const Condition strict = isInverted ? negated(condition) : condition;
  if (strict == Condition::kLess || strict == Condition::kBelow) std::swap(left, right);
  return {compute(forWidth(width, {kIdVpcmpgtb, kIdVpcmpgtw, kIdVpcmpgtd, kIdVpcmpgtq}), width, {left, right}),
          isInverted};
}

Mask LaneBuilder::compareFloats(Lanes left, Condition condition, Lanes right, bool isNanLess) {
  using enum asmjit::x86::VCmpImm;
  auto predicate = kEQ_OQ;
  switch (condition) {
    case Condition::kNotEqual: predicate = kNEQ_UQ; break;
    case Condition::kLess: predicate = isNanLess ? kNGE_UQ : kLT_OQ; break;
    case Condition::kLessOrEqual: predicate = isNanLess ? kNGT_UQ : kLE_OQ; break;
    case Condition::kGreater: predicate = isNanLess ? kGT_OQ : kNLE_UQ; break;
    case Condition::kGreaterOrEqual: predicate = isNanLess ? kGE_OQ : kNLT_UQ; break;
    default: assert(condition == Condition::kEqual);
  }
  return {compute(left.width == 4 ? kIdVcmpps : kIdVcmppd, left.width, {left, right}, static_cast<int>(predicate))};
}

Lanes LaneBuilder::choose(Mask mask, Lanes ifTrue, Lanes ifFalse) {
  if (mask.isInverted) std::swap(ifTrue, ifFalse);
  return compute(kIdVpblendvb, ifTrue.width, {ifFalse, ifTrue, resize(mask.lanes, ifTrue.width)});
}

Lanes LaneBuilder::keepIf(Mask mask, Lanes lanes) {
  return compute(mask.isInverted ? kIdVpandn : kIdVpand, lanes.width, {resize(mask.lanes, lanes.width), lanes});
}

Lanes LaneBuilder::prefer(Condition condition, Lanes left, Lanes right) {
  if (left.width == 8) return choose(compareIntegers(left, condition, right), left, right);
  if (left.step->kind == Kind::kLoad) std::swap(left, right);
  const ByWidth instructions = condition == Condition::kLess ? ByWidth{kIdVpminsb, kIdVpminsw, kIdVpminsd}
                                                             : ByWidth{kIdVpmaxsb, kIdVpmaxsw, kIdVpmaxsd};
  return compute(forWidth(left.width, instructions), left.width, {left, right});
}

// The instructions give their second operand if either is NaN, and for two zeros, which differ only in their signs.
Lanes LaneBuilder::preferFloat(bool isMinimum, Lanes left, Lanes right) {
  const ByWidth instructions = {kIdNone, kIdNone, isMinimum ? kIdVminps : kIdVmaxps, isMinimum ? kIdVminpd : kIdVmaxpd};
  const Lanes usual = compute(forWidth(left.width, instructions), left.width, {left, right});
  const Lanes ifEqual = arithmetic(isMinimum ? Op::kOr : Op::kAnd, left, right);
  const Lanes ifNumber = choose(compareFloats(left, Condition::kEqual, right, true), ifEqual, usual);
  return choose(compareFloats(left, Condition::kEqual, left, true), ifNumber, left);
}

}  // namespace tosca::jit
