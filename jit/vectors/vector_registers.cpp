// Registers for a vector program. It has no branches and spills nothing, so a step takes any free register, and gives
// it back at its last use. What no round changes moves to the setup and keeps its register, as long as enough are left.
#include <bit>

#include "jit/code/registers.h"
#include "jit/vectors/selection.h"

namespace tosca::jit {

using Kind = VectorStep::Kind;

namespace {

bool isInvariant(const VectorStep* step) { return step->kind == Kind::kInput || step->constants.size() == 1; }

// An instruction can take its last operand from memory, if that has no other use, and no store comes in between.
void foldOperands(const VectorProgram& program) {
  uint32_t lastStore = 0;
  for (uint32_t position = 0; position < program.body.size(); position++) {
    const VectorStep* user = program.body[position];
    if (user->kind == Kind::kStore) lastStore = position;
    const bool takesMemory = user->immediate < 0 && user->operands[2].step == nullptr && user->instruction != 0;
    VectorStep* last = user->operands[user->operands[1].step != nullptr ? 1 : 0].step;
    if (!takesMemory || last == nullptr || last->uses != 1 || isInvariant(last)) continue;
    last->isFolded =
        last->kind == Kind::kConstant || (last->kind == Kind::kLoad && program.body.indexOf(last) >= lastStore);
  }
}

void countUses(const VectorProgram& program) {
  for (const List<VectorStep*>& steps : {program.body, program.finish}) {
    for (VectorStep* step : steps) {
      step->uses = 0;
      for (const Lanes& operand : step->operands) {
        if (operand.step != nullptr) operand.step->uses++;
      }
    }
  }
  for (VectorStep* result : program.results) result->uses++;
}

bool assign(const VectorProgram& program) {
  countUses(program);
  uint32_t free = kVectorRegisters >> kFirstVector;
  auto take = [&](VectorStep* step) {
    step->reg = std::countr_zero(free);
    return std::exchange(free, free & (free - 1)) != 0;
  };
  auto releaseIfDead = [&](const VectorStep* step) {
    if (step->uses == 0 && !step->isInSetup && !step->isFolded) free |= 1U << step->reg;
  };
  for (VectorStep* step : program.body) {
    if (step->isInSetup && !take(step)) return false;
  }
  for (const List<VectorStep*>& steps : {program.body, program.finish}) {
    for (VectorStep* step : steps) {
      if (step->isInSetup || step->isFolded) continue;
      // Its result is in no register of an operand, so it may be written first.
      if (step->hasResult() && !take(step)) return false;
      for (const Lanes& operand : step->operands) {
        if (operand.step == nullptr) continue;
        operand.step->uses--;
        releaseIfDead(operand.step);
      }
      if (step->hasResult()) releaseIfDead(step);
    }
  }
  return true;
}

}  // namespace

bool assignVectorRegisters(VectorProgram& program) {
  countUses(program);
  foldOperands(program);
  for (VectorStep* step : program.body) step->isInSetup = isInvariant(step);
  // Otherwise an invariant is loaded in each round, where it was first asked for.
  for (uint32_t position = program.body.size(); !assign(program); position--) {
    if (position == 0) return false;
    VectorStep* step = program.body[position - 1];
    step->isInSetup = step->isCarried;
  }
  return true;
}

}  // namespace tosca::jit
