#include "interp/shared/templates/arithmetic.h"

#include <algorithm>

#include "runtime/interfaces/code.h"
#include "runtime/spaces/code_space.h"

namespace tosca::interp::templates {

using classfile::Opcode;
using x86::Inst::Id;
namespace Inst = x86::Inst;

namespace {

int distance(Opcode from, Opcode to) { return static_cast<int>(to) - static_cast<int>(from); }

bool uses(const Operand& operand, const Gp& reg) {
  if (!operand.isMem()) return operand.isReg() && operand.id() == reg.id();
  const Mem& memory = operand.as<Mem>();
  return (memory.hasBaseReg() && memory.baseId() == reg.id()) || (memory.hasIndex() && memory.indexId() == reg.id());
}

Gp like(const Gp& model, const Gp& reg) { return model.size() == 8 ? Gp(reg.r64()) : Gp(reg.r32()); }

// x86 masks the count just as Java does.
void shift(MacroAssembler& as, Operation operation, const Gp& result, const Gp& value, const Operand& count) {
  constexpr Id kPlain[] = {Inst::kIdShl, Inst::kIdSar, Inst::kIdShr};
  constexpr Id kBmi[] = {Inst::kIdShlx, Inst::kIdSarx, Inst::kIdShrx};
  int which = static_cast<int>(operation) - static_cast<int>(Operation::kShl);
  if (count.isImm()) {
    as.move(result, value);
    as.emit(kPlain[which], result, Imm(count.as<Imm>().value() & (result.size() * 8 - 1)));
  } else if (hasBitInstructions()) {
    as.emit(kBmi[which], result, value, like(result, count.as<Gp>()));
  } else {
    // The count must be in cl. Shifting in memory works whichever registers the operands have.
    Mem savedRcx = redZone(0, 8);
    Mem shifted = redZone(1, result.size());
    as.mov(savedRcx, x86::rcx);
    as.mov(shifted, value);
    as.move(x86::ecx, count.as<Gp>().r32());
    as.emit(kPlain[which], shifted, x86::cl);
    as.mov(x86::rcx, savedRcx);
    as.mov(result, shifted);
  }
}

// cvttsd2si answers the smallest integer for NaN and for whatever is out of range. Java wants 0, or the nearer limit.
void floatToInteger(MacroAssembler& as, Type from, const Gp& result, const Xmm& source) {
  Label done = as.newLabel();
  as.emit(byType(from, Inst::kIdCvttss2si, Inst::kIdCvttsd2si), result, source);
  as.cmp(result, 1);  // overflows only for the smallest integer
  as.short_().jno(done);
  as.xor_(result.r32(), result.r32());
  as.emit(byType(from, Inst::kIdUcomiss, Inst::kIdUcomisd), source, source);
  as.short_().jp(done);
  as.emit(byType(from, Inst::kIdMovmskps, Inst::kIdMovmskpd), result.r32(), source);
  as.and_(result.r32(), 1);  // the sign
  as.dec(result);            // all ones if positive, else zero
  as.btc(result, result.size() * 8 - 1);
  as.bind(done);
}

void compareFloats(MacroAssembler& as, Opcode opcode, const Operand& left, const Operand& right) {
  as.emit(opcode >= Opcode::kDcmpl ? Inst::kIdUcomisd : Inst::kIdUcomiss, left, right);
}

// For a float and a double, the masks of the sign; then those of the magnitude.
Mem maskAt(int index) {
  static const uint64_t* const masks = [] {
    constexpr uint64_t kMasks[] = {uint64_t{1} << 31, 0, uint64_t{1} << 63, 0, INT32_MAX, 0, INT64_MAX, 0};
    auto* memory = reinterpret_cast<uint64_t*>(allocateLastingCode(CodeRegion::kThreaded, sizeof kMasks));
    std::ranges::copy(kMasks, memory);
    return memory;
  }();
  return absolute(masks + 2 * index, 16);
}

bool nanIsGreater(Opcode opcode) { return opcode == Opcode::kFcmpg || opcode == Opcode::kDcmpg; }

}  // namespace

Operation operationOf(Opcode opcode) {
  // Up to the negations each operation has four types; from the shifts on, two.
  if (opcode < Opcode::kIshl) return static_cast<Operation>(distance(Opcode::kIadd, opcode) / 4);
  return static_cast<Operation>(static_cast<int>(Operation::kShl) + distance(Opcode::kIshl, opcode) / 2);
}

void integerOperation(MacroAssembler& as, Operation operation, const Gp& result, const Gp& left, const Operand& right) {
  if (isShift(operation)) return shift(as, operation, result, left, right);
  if (operation == Operation::kNeg) {
    as.move(result, left);
    as.neg(result);
    return;
  }
  bool inPlace = result.id() == left.id();
  if (operation == Operation::kAdd && !inPlace && !right.isMem()) {
    as.lea(result, right.isImm() ? x86::ptr(left.r64(), right.as<Imm>().valueAs<int32_t>())
                                 : x86::ptr(left.r64(), right.as<Gp>().r64()));
    return;
  }
  if (operation == Operation::kMul && right.isImm()) {
    const int64_t factor = right.as<Imm>().value();
    if (factor == 3 || factor == 5 || factor == 9) {  // an address takes less time than a multiplication
      as.lea(result, x86::ptr(left.r64(), left.r64(), std::countr_zero(static_cast<uint64_t>(factor - 1))));
    } else {
      as.imul(result, left, right.as<Imm>());
    }
    return;
  }
  Operand other = right;
  if (!inPlace && uses(right, result)) {  // moving `left` into the result would destroy `right`
    as.move(result, right);
    other = left;
    if (operation == Operation::kSub) {
      as.neg(result);
      operation = Operation::kAdd;
    }
  } else {
    as.move(result, left);
  }
  switch (operation) {
    case Operation::kAdd: as.emit(Inst::kIdAdd, result, other); break;
    case Operation::kSub: as.emit(Inst::kIdSub, result, other); break;
    case Operation::kMul: as.emit(Inst::kIdImul, result, other); break;
    case Operation::kAnd: as.emit(Inst::kIdAnd, result, other); break;
    case Operation::kOr: as.emit(Inst::kIdOr, result, other); break;
    default: as.emit(Inst::kIdXor, result, other); break;
  }
}

void divide(MacroAssembler& as, const Gp& divisor) {
  Label ordinary = as.newLabel();
  Label done = as.newLabel();
  Gp dividend = like(divisor, x86::rax);
  Gp remainder = like(divisor, x86::rdx);
  // idiv traps on the smallest integer over -1, where Java wraps around.
  as.cmp(divisor, -1);
  as.short_().jne(ordinary);
  as.neg(dividend);
  as.xor_(x86::edx, x86::edx);
  as.short_().jmp(done);
  as.bind(ordinary);
  as.emit(divisor.size() == 8 ? Inst::kIdCqo : Inst::kIdCdq, remainder, dividend);
  as.idiv(remainder, dividend, divisor);
  as.bind(done);
}

void floatOperation(MacroAssembler& as, Operation operation, Type type, const Xmm& accumulator, const Operand& right) {
  constexpr Id kFloat[] = {Inst::kIdAddss, Inst::kIdSubss, Inst::kIdMulss, Inst::kIdDivss};
  constexpr Id kDouble[] = {Inst::kIdAddsd, Inst::kIdSubsd, Inst::kIdMulsd, Inst::kIdDivsd};
  as.emit((type == Type::kDouble ? kDouble : kFloat)[static_cast<int>(operation)], accumulator, right);
}

Mem signMask(Type type) { return maskAt(type == Type::kDouble ? 1 : 0); }
Mem magnitudeMask(Type type) { return maskAt(type == Type::kDouble ? 3 : 2); }

void floatNegate(MacroAssembler& as, Type type, const Xmm& accumulator) { as.xorps(accumulator, signMask(type)); }

void roundToWhole(MacroAssembler& as, Rounding rounding, Type type, const Xmm& accumulator) {
  as.emit(byType(type, Inst::kIdRoundss, Inst::kIdRoundsd), accumulator, accumulator, Imm(static_cast<int>(rounding)));
}

// SSE has no remainder, and the x87's is slow. So first, for the magnitudes, x - trunc(x / y) * y is tried with a fused
// multiplication. If that lies in [0, y), the quotient was right and nothing was rounded.
void floatRemainder(MacroAssembler& as, Type type, const Xmm& accumulator, const Operand& right, const Xmm& scratch) {
  const Id copy = byType(type, Inst::kIdMovss, Inst::kIdMovsd);
  const Mem dividend = redZone(0, 1U << sizeShift(type));
  const Mem divisor = redZone(1, dividend.size());
  const Mem status = redZone(2, 2);
  Label slowly = as.newLabel();
  Label found = as.newLabel();
  as.emit(right.isMem() ? copy : Inst::kIdMovaps, scratch, right);
  as.andps(scratch, magnitudeMask(type));
  as.emit(copy, divisor, scratch);
  as.emit(copy, dividend, accumulator);
  if (__builtin_cpu_supports("fma")) {
    const Id compare = byType(type, Inst::kIdUcomiss, Inst::kIdUcomisd);
    as.andps(accumulator, magnitudeMask(type));
    as.emit(byType(type, Inst::kIdVdivss, Inst::kIdVdivsd), scratch, accumulator, scratch);
    roundToWhole(as, Rounding::kToZero, type, scratch);
    as.emit(byType(type, Inst::kIdVfnmadd231ss, Inst::kIdVfnmadd231sd), accumulator, scratch, divisor);
    as.xorps(scratch, scratch);
    as.emit(compare, accumulator, scratch);
    as.short_().jb(slowly);  // for NaN too
    as.emit(compare, accumulator, divisor);
    as.emit(copy, scratch, dividend);
    as.andps(scratch, signMask(type));
    as.orps(accumulator, scratch);
    as.short_().jb(found);
  }
  as.bind(slowly);
  as.fld(divisor);
  as.fld(dividend);
  constexpr int kIncomplete = 1 << 10;  // each step takes off at most 63 bits of the exponent
  Label step = as.newLabel();
  as.bind(step);
  as.fprem();
  as.fnstsw(status);
  as.test(status, kIncomplete);
  as.short_().jnz(step);
  as.fstp(dividend);
  as.fstp(x86::st0);
  as.emit(copy, accumulator, dividend);
  as.bind(found);
}

void convert(MacroAssembler& as, Opcode opcode, const x86::Reg& result, const x86::Reg& source) {
  Type from = classfile::infoOf(opcode).operands[0];
  Type to = classfile::infoOf(opcode).type;
  if (isFloating(from) && isFloating(to)) {
    // These keep the rest of their destination, and so would wait for whatever wrote it last.
    if (result.id() != source.id()) as.xorps(result.as<Xmm>(), result.as<Xmm>());
    as.emit(to == Type::kDouble ? Inst::kIdCvtss2sd : Inst::kIdCvtsd2ss, result, source);
  } else if (isFloating(from)) {
    floatToInteger(as, from, sized(result.as<Gp>(), to), source.as<Xmm>());
  } else if (isFloating(to)) {
    as.xorps(result.as<Xmm>(), result.as<Xmm>());
    as.emit(to == Type::kDouble ? Inst::kIdCvtsi2sd : Inst::kIdCvtsi2ss, result, sized(source.as<Gp>(), from));
  } else if (opcode == Opcode::kI2l) {
    as.movsxd(result.as<Gp>().r64(), source.as<Gp>().r32());
  } else if (opcode == Opcode::kL2i) {
    as.mov(result.as<Gp>().r32(), source.as<Gp>().r32());
  } else {
    narrow(as, to, result.as<Gp>(), source.as<Gp>());
  }
}

void narrow(MacroAssembler& as, Type type, const Gp& result, const Gp& source) {
  switch (type) {
    case Type::kBoolean: integerOperation(as, Operation::kAnd, result.r32(), source.r32(), Imm(1)); break;
    case Type::kByte: as.movsx(result.r32(), source.r8()); break;
    case Type::kChar: as.movzx(result.r32(), source.r16()); break;
    case Type::kShort: as.movsx(result.r32(), source.r16()); break;
    default: as.move(sized(result, type), sized(source, type)); break;
  }
}

// ucomisd reports NaN as "below and equal", with the parity flag set. So "above" and "above or equal" are false for
// NaN, and their opposites true; fcmpg gets its opposite view of NaN by comparing the other way round.
CondCode compare(MacroAssembler& as, Opcode opcode, const x86::Reg& left, const Operand& right, CondCode condition) {
  if (opcode == Opcode::kLcmp) {
    as.emit(Inst::kIdCmp, left, right);
    return condition;
  }
  bool isEquality = condition == CondCode::kE || condition == CondCode::kNE;
  bool swapped = nanIsGreater(opcode) && right.isReg() && !isEquality;
  compareFloats(as, opcode, swapped ? right : left, swapped ? left : right);
  if (isEquality || (nanIsGreater(opcode) && !swapped)) {
    Label ordered = as.newLabel();
    as.short_().jnp(ordered);
    as.test(x86::rsp, x86::rsp);  // never zero: sets "above"
    as.bind(ordered);
  }
  switch (swapped ? x86::reverseCond(condition) : condition) {
    case CondCode::kL: return CondCode::kB;
    case CondCode::kLE: return CondCode::kBE;
    case CondCode::kG: return CondCode::kA;
    case CondCode::kGE: return CondCode::kAE;
    default: return condition;
  }
}

void compareThreeWay(MacroAssembler& as, Opcode opcode, const Gp& result, const x86::Reg& left, const Operand& right) {
  Label done = as.newLabel();
  if (opcode == Opcode::kLcmp) {
    as.emit(Inst::kIdCmp, left, right);
  } else {
    compareFloats(as, opcode, left, right);
    as.mov(result.r32(), nanIsGreater(opcode) ? 1 : -1);
    as.short_().jp(done);
  }
  as.mov(result.r32(), -1);
  as.short_().j(opcode == Opcode::kLcmp ? CondCode::kL : CondCode::kB, done);
  as.setne(result.r8());
  as.movzx(result.r32(), result.r8());
  as.bind(done);
}

CondCode conditionOf(Opcode opcode) {
  constexpr CondCode kOrder[] = {CondCode::kE, CondCode::kNE, CondCode::kL, CondCode::kGE, CondCode::kG, CondCode::kLE};
  if (opcode >= Opcode::kIfnull) return kOrder[distance(Opcode::kIfnull, opcode)];
  return kOrder[distance(Opcode::kIfeq, opcode) % 6];
}

}  // namespace tosca::interp::templates
