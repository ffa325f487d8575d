// Java computes with ints, but narrower lanes do more rounds at once. So each value is asked for at a width, and only
// that many of its low bytes have to be right. A sum asks its operands for the same. A comparison or a right shift
// needs them whole, and asks for as much as their ranges take.
//
//   b[i] = (byte) (b[i] + (s[i] >> 2))      the store asks the sum for 1 byte, and the shift asks s[i] for 2
#include "jit/vectors/selection.h"

#include <bit>

#include "jit/vectors/lane_builder.h"

namespace tosca::jit {

using enum asmjit::x86::Inst::Id;
using classfile::Opcode;
using interp::IntrinsicKind;
using Kind = VectorStep::Kind;

namespace {

constexpr uint32_t kMostScalars = 64;  // they are passed like a call's arguments

int widthOf(Type type) { return 1 << sizeShift(type); }
bool isSigned(Type type) { return type != Type::kChar && type != Type::kBoolean; }

// The narrowest lanes that hold all of the range, as signed numbers.
int signedWidthOf(Range range) {
  for (const Type type : {Type::kByte, Type::kShort, Type::kInt}) {
    if (range.isWithin(rangeOfType(type))) return widthOf(type);
  }
  return 8;
}

class Selector {
 public:
  explicit Selector(VectorPlan& plan) : plan_(plan), shape_(*plan.shape), build_(plan.program) {}

  // Returns the widest lanes that it has used; zero if it has met what AVX2 cannot do.
  int run() {
    // Memory is read and written in the loop's own order. All else comes when it is first asked for.
    bool hasTested = false;
    for (const Stream& stream : shape_.streams) {
      if (stream.isStore() && !std::exchange(hasTested, true)) addTests();
      addStream(stream);
    }
    if (!hasTested) addTests();
    for (const Reduction& reduction : shape_.reductions) addUpdate(reduction);
    for (const auto& [carried, next, isPartial] : carries_) {
      build_.add(
          {.kind = Kind::kCarry, .width = carried.width, .operands = {carried, next}, .keepsUnusedLanes = isPartial});
    }
    build_.beginFinish();
    for (const Reduction& reduction : shape_.reductions) addResult(reduction);
    return hasFailed_ ? 0 : build_.widest();
  }

 private:
  struct Carry {
    Lanes carried;
    Lanes next;
    bool isPartial;  // the lanes that are not in use stay as they are
  };

  Lanes fail(int width) {
    hasFailed_ = true;
    return build_.constant(0, width);
  }

  uint32_t inputFor(Node* scalar) {
    plan_.scalars.addOnce(scalar);
    return VectorProgram::kFirstPointerInput + 2 * plan_.program.pointerCount + plan_.scalars.indexOf(scalar);
  }

  Lanes& noted(const Node* node, int width) { return lanes_[node][std::countr_zero(static_cast<unsigned>(width))]; }

  // ---- Effects ----

  void addStream(const Stream& stream) {
    build_.origin = stream.access->origin;
    const auto displacement =
        static_cast<int32_t>(stream.bytesPastRoot - shape_.pointers[stream.pointer]->bytesPastRoot);
    VectorStep step{
        .kind = Kind::kLoad, .width = stream.width(), .index = stream.pointer, .displacement = displacement};
    if (stream.isStore()) {
      step.kind = Kind::kStore;
      step.operands = {lanesOf(stream.access->storedValue(), stream.width())};
    }
    noted(stream.access, stream.width()) = build_.add(step);
  }

  void addTests() {
    for (const Comparison& passes : shape_.dataTests) {
      const Mask mask = maskOf(passes, 1);
      const Lanes inUse = build_.constantByRound(mask.lanes.width, [](int, int) { return -1; });
      build_.add({mask.isInverted ? Kind::kLeaveIf : Kind::kLeaveUnless, inUse.width, kIdVptest, {mask.lanes, inUse}});
    }
  }

  // ---- Reductions ----

  // What a reduction starts with must count once. Where joining it twice changes nothing, every lane has it.
  Lanes startOf(const Reduction& reduction) {
    const int width = widthOf(reduction.phi->type);
    const Lanes start = build_.broadcast(inputFor(reduction.start), width);
    if (reduction.op == Op::kAdd || reduction.op == Op::kXor)
      start.step->instruction = width == 4 ? kIdVmovd : kIdVmovq;
    start.step->isCarried = true;
    return start;
  }

  void addUpdate(const Reduction& reduction) {
    const Lanes start = startOf(reduction);
    const int width = start.width;
    noted(reduction.phi, width) = start;
    if (reduction.term == nullptr) {
      carries_.add({start, lanesOf(LoopShape::nextValueOf(reduction.phi), width), true});
      return;
    }
    // A hash is the sum of its terms, each multiplied by the factor once for every later round.
    auto power = [&](int exponent) {
      uint64_t product = 1;
      while (exponent-- > 0) product *= reduction.factor;
      return static_cast<int64_t>(product);
    };
    const Range any = rangeOfType(Type::kLong);
    const Lanes weights =
        build_.constantByRound(width, [&](int round, int rounds) { return power(rounds - 1 - round); });
    const Lanes terms = build_.multiply(lanesOf(reduction.term, width), reduction.term->range, weights, any);
    const Lanes earlier = build_.multiply(start, any, build_.constantByRounds(width, power), any);
    carries_.add({start, build_.arithmetic(Op::kAdd, earlier, terms), false});
  }

  Lanes join(const Reduction& reduction, Lanes left, Lanes right) {
    if (isFloating(reduction.phi->type)) return build_.preferFloat(reduction.prefers == Condition::kLess, left, right);
    if (reduction.op == Op::kSelect) return build_.prefer(reduction.prefers, left, right);
    const Range any = rangeOfType(Type::kLong);
    return reduction.op == Op::kMul ? build_.multiply(left, any, right, any)
                                    : build_.arithmetic(reduction.op, left, right);
  }

  void addResult(const Reduction& reduction) {
    Lanes lanes = noted(reduction.phi, widthOf(reduction.phi->type));
    for (int count = plan_.program.lanes; count > 1; count /= 2) {
      lanes = join(reduction, lanes, build_.upperHalf(lanes, count * lanes.width));
    }
    plan_.program.results.add(lanes.step);
  }

  // ---- Values ----

  // Lanes that are wider than an int have its sign in the rest.
  Lanes lanesOf(Node* node, int width) {
    node = shape_.meaningOf(node);
    if (const Lanes known = noted(node, width); known.step != nullptr) return known;
    const Origin outer = build_.origin;
    if (node->origin.method != nullptr && !shape_.loop.isInvariant(node)) build_.origin = node->origin;
    const Lanes lanes = make(node, width);
    build_.origin = outer;
    assert(lanes.width == width);
    return noted(node, width) = lanes;
  }

  Lanes wholeOf(Node* node) { return lanesOf(node, widthOf(node->type)); }

  Lanes make(Node* node, int width) {
    if (node->op == Op::kConstant) return build_.constant(node->bits, width);
    if (node->type == Type::kReference) return fail(width);
    if (node->op == Op::kLoad && !shape_.loop.isInvariant(node)) {
      return build_.resize(noted(node, widthOf(node->access.type)), width, isSigned(node->access.type));
    }
    if (width > widthOf(node->type)) return build_.resize(wholeOf(node), width);
    if (shape_.loop.isInvariant(node)) return build_.broadcast(inputFor(node), width);
    switch (node->op) {
      case Op::kPhi: return makeInduction(node, width);
      case Op::kPin:
      case Op::kNarrow: return lanesOf(node->inputs[0], width);
      case Op::kMoveBits: return build_.resize(wholeOf(node->inputs[0]), width);
      case Op::kConvert: return makeConversion(node, width);
      case Op::kSelect: return makeSelect(node, width);
      case Op::kIntrinsic: return makeIntrinsic(node, width);
      default: break;
    }
    if (!isArithmetic(node->op)) return fail(width);
    return isFloating(node->type) ? makeFloatArithmetic(node) : makeArithmetic(node, width);
  }

  Lanes makeInduction(Node* phi, int width) {
    const int64_t step = shape_.stepOf(phi).value();  // only its own update reads a reduction
    const Lanes first = build_.broadcast(inputFor(phi), width);
    first.step->isCarried = true;
    const Lanes advance = build_.constantByRounds(width, [&](int rounds) { return rounds * step; });
    carries_.add({first, build_.arithmetic(Op::kAdd, first, advance), false});
    return build_.arithmetic(Op::kAdd, first,
                             build_.constantByRound(width, [&](int round, int) { return round * step; }));
  }

  Lanes makeArithmetic(Node* node, int width) {
    Node* left = node->inputs[0];
    Node* right = node->inputs.back();
    if (isShift(node->op)) return makeShift(node, width);
    if (isDivision(node->op)) return fail(width);
    if (node->op == Op::kNeg) return build_.arithmetic(Op::kSub, build_.constant(0, width), lanesOf(left, width));
    if (node->op == Op::kMul && width == 1) return build_.resize(lanesOf(node, 2), width);
    if (node->op == Op::kAnd && left->op == Op::kLoad && !shape_.loop.isInvariant(left)) {
      const int loaded = widthOf(left->access.type);
      if (loaded < width && right->isConstant((int64_t{1} << 8 * loaded) - 1)) {
        return build_.resize(noted(left, loaded), width, /*isSigned=*/false);
      }
    }
    const Lanes first = lanesOf(left, width);
    const Lanes second = lanesOf(right, width);
    if (node->op == Op::kMul) return build_.multiply(first, left->range, second, right->range);
    return build_.arithmetic(node->op, first, second);
  }

  Lanes makeShift(Node* node, int width) {
    Node* value = node->inputs[0];
    Node* count = node->inputs[1];
    const int whole = widthOf(node->type);
    if (count->op != Op::kConstant) {
      const Lanes counts = build_.arithmetic(Op::kAnd, lanesOf(count, whole), build_.constant(8 * whole - 1, whole));
      return build_.resize(build_.shift(node->op, lanesOf(value, whole), -1, counts), width);
    }
    // A value that is not negative has no sign to shift in, and so needs no bit for one.
    const bool isNatural = value->range.low >= 0;
    const Op op = node->op == Op::kShr && isNatural ? Op::kUshr : node->op;
    int needed = 1;
    if (op == Op::kShr) needed = std::max(signedWidthOf(value->range), 2);
    if (op == Op::kUshr) needed = isNatural ? signedWidthOf({0, value->range.high / 2}) : whole;
    const Lanes lanes = lanesOf(value, std::max(width, needed));
    return build_.resize(build_.shift(op, lanes, count->bits & (8 * whole - 1)), width);
  }

  Lanes makeFloatArithmetic(Node* node) {
    const int width = widthOf(node->type);
    Lanes left = wholeOf(node->inputs[0]);
    if (node->op == Op::kNeg) return build_.flipSign(left);
    if (node->op == Op::kRem) return fail(width);
    constexpr LaneBuilder::Instruction kInstructions[][2] = {
        {kIdVaddps, kIdVaddpd}, {kIdVsubps, kIdVsubpd}, {kIdVmulps, kIdVmulpd}, {kIdVdivps, kIdVdivpd}};
    Lanes right = wholeOf(node->inputs[1]);
    if (isCommutative(node->op) && left.step->kind == Kind::kLoad) std::swap(left, right);
    const int row = static_cast<int>(node->op) - static_cast<int>(Op::kAdd);
    return build_.compute(kInstructions[row][width == 8], width, {left, right});
  }

  Lanes makeConversion(Node* node, int width) {
    Node* value = node->inputs[0];
    const Type target = classfile::infoOf(node->opcode).type;
    switch (node->opcode) {
      case Opcode::kI2l: return lanesOf(value, width);
      case Opcode::kL2i:
      case Opcode::kI2b:
      case Opcode::kI2c:
      case Opcode::kI2s:
        return build_.resize(lanesOf(value, std::min(width, widthOf(target))), width, isSigned(target));
      case Opcode::kI2f: return build_.compute(kIdVcvtdq2ps, width, {wholeOf(value)});
      case Opcode::kI2d: return build_.compute(kIdVcvtdq2pd, width, {wholeOf(value)});
      case Opcode::kF2d: return build_.compute(kIdVcvtps2pd, width, {wholeOf(value)});
      case Opcode::kD2f: return build_.compute(kIdVcvtpd2ps, width, {wholeOf(value)});
      case Opcode::kF2i:
      case Opcode::kD2i: return build_.resize(build_.floatToInt(wholeOf(value)), width);
      default: return fail(width);  // between longs and floats
    }
  }

  Lanes makeIntrinsic(Node* node, int width) {
    const bool isDouble = node->type == Type::kDouble;
    auto round = [&](asmjit::x86::RoundImm mode) {
      const int immediate = static_cast<int>(mode | asmjit::x86::RoundImm::kSuppress);
      return build_.compute(isDouble ? kIdVroundpd : kIdVroundps, width, {wholeOf(node->inputs[0])}, immediate);
    };
    switch (node->intrinsic->kind) {
      case IntrinsicKind::kSquareRoot:
        return build_.compute(isDouble ? kIdVsqrtpd : kIdVsqrtps, width, {wholeOf(node->inputs[0])});
      case IntrinsicKind::kAbsolute:
        return build_.arithmetic(Op::kAnd, wholeOf(node->inputs[0]),
                                 build_.constant(~LaneBuilder::signBitOf(width), width));
      case IntrinsicKind::kFloor: return round(asmjit::x86::RoundImm::kDown);
      case IntrinsicKind::kCeiling: return round(asmjit::x86::RoundImm::kUp);
      case IntrinsicKind::kRoundToEven: return round(asmjit::x86::RoundImm::kNearest);
      case IntrinsicKind::kFusedMultiplyAdd: {
        const Lanes lanes =
            build_.compute(isDouble ? kIdVfmadd213pd : kIdVfmadd213ps, width,
                           {wholeOf(node->inputs[0]), wholeOf(node->inputs[1]), wholeOf(node->inputs[2])});
        lanes.step->overwritesFirst = true;
        return lanes;
      }
      case IntrinsicKind::kMinimum:
      case IntrinsicKind::kMaximum: {
        const Lanes first = wholeOf(node->inputs[0]);
        return build_.preferFloat(node->intrinsic->kind == IntrinsicKind::kMinimum, first, wholeOf(node->inputs[1]));
      }
      case IntrinsicKind::kBitCount: return build_.resize(build_.countBits(wholeOf(node->inputs[0])), width);
      case IntrinsicKind::kReverseBytes: {
        const Type type = node->intrinsic->type;
        return build_.resize(build_.reverseBytes(lanesOf(node->inputs[0], widthOf(type))), width, isSigned(type));
      }
      default: return fail(width);
    }
  }

  // ---- Choices ----

  static int widthToCompare(const Comparison& comparison, int least) {
    const Range left = comparison.left->range;
    const Range right = comparison.right->range;
    return std::max(
        {signedWidthOf(left), signedWidthOf(right), least});  // the sign's copies keep an unsigned order too
  }

  // In lanes of at least that width, since its user will want them so.
  Mask maskOf(const Comparison& comparison, int width) {
    const auto& [left, condition, right, test] = comparison;
    if (test == Test::kFloatNanLess || test == Test::kFloatNanGreater) {
      const Lanes first = wholeOf(left);
      return build_.compareFloats(first, condition, wholeOf(right), test == Test::kFloatNanLess);
    }
    if (test != Test::kInteger) return {fail(width)};
    width = widthToCompare(comparison, width);
    const Lanes first = lanesOf(left, width);
    return build_.compareIntegers(first, condition, lanesOf(right, width));
  }

  Lanes makeSelect(Node* node, int width) {
    Node* ifTrue = shape_.meaningOf(node->inputs[2]);
    Node* ifFalse = shape_.meaningOf(node->inputs[3]);
    if (const std::optional<Condition> prefers = shape_.preferenceOf(node)) {
      const int whole = widthToCompare(node->comparison(), width);
      const Lanes first = lanesOf(ifTrue, whole);
      return build_.resize(build_.prefer(*prefers, first, lanesOf(ifFalse, whole)), width);
    }
    Mask mask = maskOf(node->comparison(), width);
    // A mask that keeps or clears a value costs less than one that chooses between two.
    for (int side = 0; side < 2; side++) {
      if (ifFalse->isConstant(0)) return build_.keepIf(mask, lanesOf(ifTrue, width));
      if (ifTrue->op == Op::kAdd && !isFloating(node->type) && shape_.meaningOf(ifTrue->inputs[0]) == ifFalse) {
        const Lanes added = build_.keepIf(mask, lanesOf(ifTrue->inputs[1], width));
        return build_.arithmetic(Op::kAdd, lanesOf(ifFalse, width), added);
      }
      std::swap(ifTrue, ifFalse);
      mask.isInverted = !mask.isInverted;
    }
    const Lanes first = lanesOf(ifTrue, width);
    return build_.choose(mask, first, lanesOf(ifFalse, width));
  }

  VectorPlan& plan_;
  LoopShape& shape_;
  LaneBuilder build_;
  PointerMap<std::array<Lanes, 4>> lanes_;  // by width
  List<Carry> carries_;
  bool hasFailed_ = false;
};

}  // namespace

// How many lanes there are depends on the widest, which only a first try tells.
const VectorPlan* planVectors(LoopShape& shape, int vectorBytes) {
  auto planWith = [&](int lanes) {
    return make<VectorPlan>(&shape,
                            VectorProgram{lanes, shape.direction, shape.pointers.size(), shape.mayFault, {}, {}, {}});
  };
  const int widest = Selector(*planWith(1)).run();
  if (widest == 0) return nullptr;
  VectorPlan* plan = planWith(vectorBytes / widest);
  Selector(*plan).run();
  if (plan->scalars.size() > kMostScalars || !assignVectorRegisters(plan->program)) return nullptr;
  // A processor has fewer units for vectors than for scalars, so only a clear saving is one.
  const auto steps = std::ranges::count(plan->program.body, false, &VectorStep::isInSetup);
  return 3 * steps <= int64_t{2} * shape.size * plan->program.lanes ? plan : nullptr;
}

}  // namespace tosca::jit
