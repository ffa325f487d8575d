// Where an allocation should guess its buffer's top. Loading the top waits for the last allocation to store it, and
// that chain limits code that makes many small objects. So each leaves the top in kTopRegister too. The next one only
// compares that with the buffer's, and the processor predicts the outcome and runs ahead.
//
// A wrong guess is harmless, but may cost a misprediction. So guesses are made only in a loop or a recursion whose
// usual paths put nothing else in the register, and call no other method that might.
#pragma once

#include "jit/compilation/compilation.h"
#include "jit/registers/plan.h"

namespace tosca::jit {

class TopGuesses {
 public:
  TopGuesses(const Compilation& compilation, const Plan& plan);

  bool areMadeIn(const Block* block) const {
    return areMadeEverywhere_ || (block->loop != nullptr && keepsTop_[block->loop->index]);
  }

 private:
  bool areMadeEverywhere_ = false;
  bool* keepsTop_;  // for each loop
};

}  // namespace tosca::jit
