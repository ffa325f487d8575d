// Templates for arithmetic. A template emits the machine code of one operation for operands that its caller has placed,
// so both interpreters and the compiler get their semantics from the same lines.
//
// Integer registers are passed at their width (eax for an int, rax for a long), and an int's upper half is always zero.
// An Operand is a register, memory, or where x86 has one, a 32-bit immediate. Any template may change the flags.
#pragma once

#include "interp/shared/templates/macro_assembler.h"
#include "runtime/classfile/opcodes.h"

namespace tosca::interp::templates {

// In the order of their opcodes.
enum class Operation : uint8_t { kAdd, kSub, kMul, kDiv, kRem, kNeg, kShl, kShr, kUshr, kAnd, kOr, kXor };

// Of iadd to lxor.
Operation operationOf(classfile::Opcode opcode);

constexpr bool isCommutative(Operation operation) {
  return operation == Operation::kAdd || operation == Operation::kMul || operation >= Operation::kAnd;
}
constexpr bool isShift(Operation operation) { return operation >= Operation::kShl && operation <= Operation::kUshr; }

// result = left op right, for all but kDiv and kRem; kNeg ignores `right`. Any of the registers may be the same. A
// shift's count is a register or an immediate.
void integerOperation(MacroAssembler& as, Operation operation, const Gp& result, const Gp& left, const Operand& right);

// Divides rax by `divisor`, which is neither zero nor rax nor rdx. The quotient is left in rax, the remainder in rdx.
void divide(MacroAssembler& as, const Gp& divisor);

// accumulator op= right, for kAdd to kDiv.
void floatOperation(MacroAssembler& as, Operation operation, Type type, const Xmm& accumulator, const Operand& right);
void floatNegate(MacroAssembler& as, Type type, const Xmm& accumulator);
// accumulator %= right. `right` may be `scratch`, which is not the accumulator.
void floatRemainder(MacroAssembler& as, Type type, const Xmm& accumulator, const Operand& right, const Xmm& scratch);
enum class Rounding : uint8_t { kToEven, kDown, kUp, kToZero };  // as x86 numbers them
void roundToWhole(MacroAssembler& as, Rounding rounding, Type type, const Xmm& accumulator);
// Sixteen bytes in which only the sign bit of one float or double is set; or only its other bits.
Mem signMask(Type type);
Mem magnitudeMask(Type type);

constexpr x86::Inst::Id byType(Type type, x86::Inst::Id forFloat, x86::Inst::Id forDouble) {
  return type == Type::kDouble ? forDouble : forFloat;
}

// i2l to i2s. A float or double is in a vector register, anything else in an integer one.
void convert(MacroAssembler& as, classfile::Opcode opcode, const x86::Reg& result, const x86::Reg& source);

// Cuts an int down to a boolean, byte, char or short and extends it again; for any other type, just a move.
void narrow(MacroAssembler& as, Type type, const Gp& result, const Gp& source);

// Sets the flags for lcmp, fcmpl, fcmpg, dcmpl or dcmpg, and returns the x86 condition under which
// "the result <condition> 0" holds. `condition` is one of kE, kNE, kL, kGE, kG and kLE.
CondCode compare(MacroAssembler& as, classfile::Opcode opcode, const x86::Reg& left, const Operand& right,
                 CondCode condition);
// The -1, 0 or 1 itself. `result` may be an operand.
void compareThreeWay(MacroAssembler& as, classfile::Opcode opcode, const Gp& result, const x86::Reg& left,
                     const Operand& right);

// Of a conditional branch, as a signed comparison with its other operand, or with zero or null.
CondCode conditionOf(classfile::Opcode opcode);

}  // namespace tosca::interp::templates
