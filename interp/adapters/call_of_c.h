// What the stubs that call a C function have in common: JNI's, and those of java.lang.foreign.
#pragma once

#include <functional>
#include <vector>

#include "interp/shared/templates/macro_assembler.h"

namespace tosca::interp {

class CallOfC {
 public:
  static constexpr x86::Gpq kSpare = x86::r11;       // C passes nothing in it, and keeps nothing
  static constexpr x86::Gpq kKeptResult = x86::rbx;  // C++ keeps it

  static int32_t alignedFrame(size_t bytes) { return static_cast<int32_t>((bytes + 15) & ~size_t{15}); }

 protected:
  explicit CallOfC(MacroAssembler& as) : as_(as) {}

  // If the last comparison found a difference, emits `slowPath` out of line.
  void unlessEqual(std::function<void()> slowPath);
  // These two may call C++.
  void changeState(bool toSafe);
  void restoreFloatMode();
  // Comes last.
  void emitOutOfLine();

  MacroAssembler& as_;

 private:
  std::vector<std::function<void()>> outOfLine_;
};

}  // namespace tosca::interp
