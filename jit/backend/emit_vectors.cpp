// A VectorRounds node is a loop of its own. The body of its program stands in it several times, for different counts
// of lanes in use. With eight lanes:
//
//   1, 2 and 4 lanes     each only if it brings the first store nearer to an aligned address
//   4 times 8 lanes      for as long as there are enough rounds
//   16, 8, 4, 2, 1       each if that bit of the remaining count is set
//
// So it does exactly the rounds that it is asked for, and touches no byte beside their elements.
#include <bit>

#include "jit/backend/code_generator.h"

namespace tosca::jit {

using Kind = VectorStep::Kind;
namespace Inst = x86::Inst;

namespace {

constexpr int kHalfBytes = 16;
// A longer body has little to gain from sharing the loop's count and jump.
constexpr int kMostUnrolledSteps = 24;
// In vectors. Fewer do not make up for aligning them.
constexpr int kLeastToAlign = 8;

constexpr x86::Gpq kDone = x86::gpq(kRax);  // rounds; negative on the way down
constexpr x86::Gpq kLeft = x86::gpq(kRcx);
constexpr x86::Gpq kAddress = x86::gpq(kRdx);
constexpr x86::Xmm kScratch = x86::xmm(kScratchVector - kFirstVector);

class VectorEmitter {
 public:
  VectorEmitter(interp::MacroAssembler& as, const VectorProgram& program, List<VectorConstant>& constants,
                FunctionRef<void(const Origin&)> notePosition)
      : as_(as), program_(program), constants_(constants), notePosition_(notePosition), lanes_(program.lanes) {}

  // Returns the offsets around its rounds.
  std::pair<uint32_t, uint32_t> run() {
    as_.mov(kLeft, extraArgument(0));
    for (uint32_t i = 0; i < program_.pointerCount; i++) {
      as_.mov(pointer(i), extraArgument(VectorProgram::kFirstPointerInput + 2 * i));
      as_.add(pointer(i), extraArgument(VectorProgram::kFirstPointerInput + 2 * i + 1));
    }
    as_.xor_(kDone.r32(), kDone.r32());
    for (const VectorStep* step : program_.body) {
      if (step->isInSetup) emitStep(*step);
    }
    const uint32_t first = as_.offset();
    align();
    const int most = program_.lanes * copiesOfBody();
    emitLoop(most);
    for (int rounds = most / 2; rounds > 0; rounds /= 2) emitRoundsIf(kLeft, rounds, rounds);

    as_.bind(end_);
    const uint32_t end = as_.offset();
    lanes_ = program_.lanes;
    for (const VectorStep* step : program_.finish) emitStep(*step);
    if (program_.direction < 0) as_.neg(kDone);
    as_.vzeroupper();  // or else the SSE instructions of all other code would be slow
    return {first, end};
  }

 private:
  static x86::Gpq pointer(uint32_t index) { return x86::gpq(kVectorPointers[index]); }

  // ---- Control ----

  int copiesOfBody() const {
    const int steps = std::ranges::count_if(program_.body, isInRound);
    return std::clamp<int>(std::bit_floor<unsigned>(kMostUnrolledSteps / std::max(steps, 1)), 1, 4);
  }

  static bool isInRound(const VectorStep* step) { return !step->isInSetup && !step->isFolded; }

  // An access that straddles two cache lines costs two, and a store most of all.
  void align() {
    const VectorStep* const* store = std::ranges::find(program_.body, Kind::kStore, &VectorStep::kind);
    if (store == program_.body.end()) return;
    const int width = (*store)->width;
    const Label aligned = as_.newLabel();
    as_.cmp(kLeft, kLeastToAlign * program_.lanes);
    as_.jb(aligned);
    // The bytes to the next boundary, in the direction of the rounds.
    as_.lea(kAddress,
            x86::ptr(pointer((*store)->index), (*store)->displacement + (program_.direction < 0 ? width : 0)));
    if (program_.direction > 0) as_.neg(kAddress);
    for (int rounds = 1; rounds < program_.lanes; rounds *= 2) emitRoundsIf(kAddress, rounds * width, rounds);
    as_.bind(aligned);
  }

  void emitLoop(int rounds) {
    const Label top = as_.newLabel();
    const Label rest = as_.newLabel();
    as_.sub(kLeft, rounds);
    as_.jb(rest);
    as_.align(asmjit::AlignMode::kCode, 16);
    as_.bind(top);
    emitRounds(rounds);
    as_.jae(top);
    as_.bind(rest);  // kLeft is `rounds` too low, which leaves its lower bits right
  }

  void emitRoundsIf(const x86::Gpq& bits, int bit, int rounds) {
    const Label skipped = as_.newLabel();
    as_.test(bits.r8(), bit);
    as_.jz(skipped);
    emitRounds(rounds);
    as_.bind(skipped);
  }

  // Leaves the flags of counting kLeft down.
  void emitRounds(int rounds) {
    lanes_ = std::min(rounds, program_.lanes);
    for (int done = 0; done < rounds; done += lanes_) {
      for (const VectorStep* step : program_.body) {
        if (isInRound(step)) emitStep(*step);
      }
      as_.add(kDone, program_.direction * lanes_);  // at once, since the next rounds may be given up
    }
    as_.sub(kLeft, rounds);
  }

  // ---- Operands ----

  x86::Vec registerOf(int number, int width) const {
    return program_.lanes * width > kHalfBytes ? x86::Vec(x86::ymm(number)) : x86::Vec(x86::xmm(number));
  }
  x86::Vec registerOf(const Lanes& lanes) const { return registerOf(lanes.step->reg, lanes.width); }

  Mem memoryOf(const VectorStep& step) {
    if (step.kind == Kind::kConstant) {
      const VectorBits& bits = step.constants[step.constants.size() > 1 ? std::countr_zero<unsigned>(lanes_) : 0];
      const auto index = std::ranges::find(constants_, bits, &VectorConstant::bits) - constants_.begin();
      if (index == constants_.size()) constants_.add({as_.newLabel(), bits});
      return x86::ptr(constants_[index].label, 0, registerOf(0, step.width).size());
    }
    const int firstLane = program_.direction > 0 ? 0 : 1 - lanes_;
    return x86::ptr(pointer(step.index), kDone, std::countr_zero<unsigned>(step.width),
                    step.displacement + firstLane * step.width, lanes_ * step.width);
  }

  // An instruction reads its whole operand, so memory serves only if all of that belongs to the lanes in use.
  Operand operandOf(const Lanes& lanes, const VectorStep& user) {
    const VectorStep& step = *lanes.step;
    if (!step.isFolded) return registerOf(lanes);
    const bool isWhole = lanes_ == program_.lanes && lanes_ * std::max(user.width, step.width) >= kHalfBytes;
    if (step.kind == Kind::kConstant ? user.width == step.width : isWhole) return memoryOf(step);
    load(registerOf(kScratch.id(), step.width), memoryOf(step));
    return registerOf(kScratch.id(), lanes.width);
  }

  void load(const x86::Vec& target, const Mem& place) {
    const x86::Xmm low = target.xmm();
    if (place.size() > kHalfBytes) {
      as_.vmovdqu(target, place);
    } else if (place.size() >= 4) {
      as_.emit(moveOf(place.size()), low, place);
    } else {
      as_.emit(place.size() == 2 ? Inst::kIdVpbroadcastw : Inst::kIdVpbroadcastb, low, place);
    }
  }

  void store(const Mem& place, const x86::Vec& source) {
    if (place.size() >= 4) {
      as_.emit(moveOf(place.size()), place, place.size() > kHalfBytes ? source : x86::Vec(source.xmm()));
    } else {
      as_.emit(place.size() == 2 ? Inst::kIdVpextrw : Inst::kIdVpextrb, place, source.xmm(), 0);
    }
  }

  static Inst::Id moveOf(uint32_t bytes) {
    return bytes == 4 ? Inst::kIdVmovd : bytes == 8 ? Inst::kIdVmovq : Inst::kIdVmovdqu;
  }

  // ---- Steps ----

  void emitStep(const VectorStep& step) {
    notePosition_(step.origin);
    const x86::Vec target = registerOf(step.reg, step.width);
    const Lanes& first = step.operands[0];
    switch (step.kind) {
      case Kind::kCompute: return compute(step, target);
      case Kind::kConstant:
      case Kind::kLoad: return load(target, memoryOf(step));
      case Kind::kStore: return store(memoryOf(step), registerOf(first));
      case Kind::kInput: {
        Mem input = extraArgument(step.index);
        input.setSize(step.width);
        as_.emit(step.instruction, step.instruction == moveOf(step.width) ? x86::Vec(target.xmm()) : target, input);
        return;
      }
      case Kind::kLeaveIf:
      case Kind::kLeaveUnless:
        as_.emit(step.instruction, registerOf(first), operandOf(step.operands[1], step));
        as_.j(step.kind == Kind::kLeaveIf ? CondCode::kNotZero : CondCode::kNC, end_);
        return;
      case Kind::kCarry: {
        const int bytes = step.keepsUnusedLanes ? lanes_ * step.width : kLargestVectorBytes;
        if (bytes >= program_.lanes * step.width) {
          as_.vmovdqa(registerOf(first), registerOf(step.operands[1]));
        } else {
          as_.vpblendd(registerOf(first), registerOf(first), registerOf(step.operands[1]), (1 << bytes / 4) - 1);
        }
      }
    }
  }

  void compute(const VectorStep& step, const x86::Vec& target) {
    Operand operands[5] = {target};
    size_t count = 1;
    for (const Lanes& lanes : step.operands) {
      if (&lanes == step.operands.data() && step.overwritesFirst) {
        as_.vmovdqa(target, registerOf(lanes));
      } else if (lanes.step != nullptr) {
        operands[count++] = operandOf(lanes, step);
      }
    }
    if (step.immediate >= 0) operands[count++] = Imm(step.immediate);
    as_.emitOpArray(step.instruction, operands, count);
  }

  interp::MacroAssembler& as_;
  const VectorProgram& program_;
  List<VectorConstant>& constants_;
  FunctionRef<void(const Origin&)> notePosition_;
  const Label end_ = as_.newLabel();
  int lanes_;  // in use
};

}  // namespace

// Its inputs may be anywhere, and are too many for the registers. So they go where a call's extra arguments do.
void CodeGenerator::emitVectorRounds(const Node* node) {
  assert(node->inputs.size() <= Thread::kMostArguments);
  for (uint32_t i = 0; i < node->inputs.size(); i++) {
    const Node* value = node->inputs[i];
    Mem place = extraArgument(i);
    if (value->type == Type::kInt || value->type == Type::kFloat) place.setSize(4);
    transfer(value, placeOf(value, plan_.of(node).inputs[i]), place);
  }
  auto note = [&](const Origin& origin) { notePosition(origin.method != nullptr ? origin : node->origin); };
  const auto rounds = VectorEmitter(as_, *node->vectorProgram, vectorConstants_, note).run();
  if (node->vectorProgram->mayFault) code_.vectorRounds.push_back(rounds);
}

}  // namespace tosca::jit
