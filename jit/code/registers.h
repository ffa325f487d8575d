// The registers of compiled code, as numbers that fit in sets. interp/shared/templates/registers.h has the calling
// convention.
#pragma once

#include <cstdint>

#include "runtime/base/java_type.h"

namespace tosca::jit {

// 0 to 15 are the integer registers, in x86's order, and 16 to 31 the vector ones.
using Register = int8_t;
using RegisterSet = uint32_t;

constexpr Register kRax = 0, kRcx = 1, kRdx = 2, kRbx = 3, kRsp = 4, kRbp = 5, kRsi = 6, kRdi = 7;
constexpr Register kR8 = 8, kR9 = 9, kR10 = 10, kR11 = 11, kR12 = 12, kR13 = 13, kR14 = 14, kR15 = 15;
constexpr Register kFirstVector = 16;
constexpr int kRegisterCount = 32;
constexpr Register kInMemory = -1;  // in its stack slot, or a constant

constexpr Register kArgumentOrder[] = {kRdi, kRsi, kRdx, kRcx, kR8, kR9};
// A call's last input: the receiver's class for a virtual or interface call, and else what leads to the Method.
constexpr Register kClassRegister = kR11;
constexpr Register kTargetRegister = kR10;
// An allocation leaves its buffer's new top here, and the next one guesses that it still is. Nothing has to keep it.
constexpr Register kTopRegister = kR14;
// Of a VectorRounds node, which also takes rax, rcx and rdx.
constexpr Register kVectorPointers[] = {kRsi, kRdi, kR8, kR9, kR10, kR11, kRbx};
constexpr Register kScratchVector = kRegisterCount - 1;  // the code generator's own

template <typename... Registers>
constexpr RegisterSet setOf(Registers... registers) {
  return ((RegisterSet{1} << registers) | ...);
}

// Those that the allocator hands out.
constexpr RegisterSet kIntegerRegisters = (setOf(kFirstVector) - 1) & ~setOf(kRsp, kRbp, kR15);
constexpr RegisterSet kVectorRegisters = setOf(kScratchVector) - setOf(kFirstVector);
constexpr RegisterSet kAllRegisters = kIntegerRegisters | kVectorRegisters;
constexpr RegisterSet kKeptByC = setOf(kRbx, kR12, kR13, kR14);

constexpr RegisterSet registersFor(Type type) { return isFloating(type) ? kVectorRegisters : kIntegerRegisters; }

}  // namespace tosca::jit
