#include "interp/shared/templates/intrinsics.h"

#include "interp/shared/templates/arithmetic.h"
#include "interp/shared/templates/objects.h"
#include "runtime/base/fatal.h"
#include "runtime/threads/thread.h"

namespace tosca::interp::templates {

namespace Inst = x86::Inst;

namespace {

// bsr and bsf leave their result undefined for zero, and set the zero flag instead.
void countZeros(MacroAssembler& as, bool leading, const Gp& result, const Gp& value) {
  if (hasBitInstructions()) {
    as.emit(leading ? Inst::kIdLzcnt : Inst::kIdTzcnt, result, value);
    return;
  }
  Label found = as.newLabel();
  uint32_t bits = value.size() * 8;
  as.emit(leading ? Inst::kIdBsr : Inst::kIdBsf, result, value);
  as.short_().jnz(found);
  as.mov(result.r32(), leading ? 2 * bits - 1 : bits);
  as.bind(found);
  if (leading) as.xor_(result.r32(), bits - 1);
}

// The value as memory holds it.
Gp encoded(MacroAssembler& as, Type type, const Gp& result, const Gp& value) {
  as.move(sized(result, type), sized(value, type));
  if (type != Type::kReference) return sized(result, type);
  as.shr(result.r64(), gc::referenceShift);
  return result.r32();
}

// Each form of the instruction overwrites another of its operands.
void fusedMultiplyAdd(MacroAssembler& as, Type type, const Xmm& result, Xmm x, Xmm y, const Xmm& addend) {
  if (result == y) std::swap(x, y);
  if (result == x) {
    as.emit(byType(type, Inst::kIdVfmadd213ss, Inst::kIdVfmadd213sd), result, y, addend);
  } else {
    as.move(result, addend);
    as.emit(byType(type, Inst::kIdVfmadd231ss, Inst::kIdVfmadd231sd), result, x, y);
  }
}

// minsd and maxsd answer their second operand for NaN, and for zeros of either sign. So NaN goes its own way, and the
// answers for both orders are merged, which changes nothing but the sign of a zero.
void extreme(MacroAssembler& as, bool isMinimum, Type type, const Xmm& result, Xmm left, Xmm right,
             const Xmm& scratch) {
  Label ordered = as.newLabel();
  Label done = as.newLabel();
  as.emit(byType(type, Inst::kIdUcomiss, Inst::kIdUcomisd), left, right);
  as.short_().jnp(ordered);
  as.move(scratch, left);
  floatOperation(as, Operation::kAdd, type, scratch, right);  // gives the first NaN
  as.move(result, scratch);
  as.short_().jmp(done);
  as.bind(ordered);
  const Inst::Id choose =
      isMinimum ? byType(type, Inst::kIdMinss, Inst::kIdMinsd) : byType(type, Inst::kIdMaxss, Inst::kIdMaxsd);
  if (result == right) std::swap(left, right);
  as.move(scratch, right);
  as.emit(choose, scratch, left);
  as.move(result, left);
  as.emit(choose, result, right);
  as.emit(isMinimum ? Inst::kIdOrps : Inst::kIdAndps, result, scratch);
  as.bind(done);
}

// floor(x + 0.5) as (floor(2 * x) + 1) >> 1, in which no step rounds. If 2 * x does not fit, x is whole already or NaN.
void roundHalfUp(MacroAssembler& as, Type type, const Gp& result, const Xmm& value, const Xmm& scratch) {
  Label fits = as.newLabel();
  Label done = as.newLabel();
  as.move(scratch, value);
  floatOperation(as, Operation::kAdd, type, scratch, scratch);
  roundToWhole(as, Rounding::kDown, type, scratch);
  as.emit(byType(type, Inst::kIdCvttss2si, Inst::kIdCvttsd2si), result, scratch);
  as.cmp(result, 1);  // overflows only for the smallest integer, which stands for failure
  as.short_().jno(fits);
  convert(as, type == Type::kDouble ? classfile::Opcode::kD2l : classfile::Opcode::kF2i, result, value);
  as.short_().jmp(done);
  as.bind(fits);
  as.inc(result);
  as.sar(result, 1);
  as.bind(done);
}

}  // namespace

void floatIntrinsic(MacroAssembler& as, const Intrinsic& intrinsic, const x86::Reg& result,
                    std::span<const Xmm> arguments, const Xmm& scratch) {
  const Type type = intrinsic.type;
  if (intrinsic.kind == IntrinsicKind::kRoundHalfUp) {
    return roundHalfUp(as, type, sized(result.as<Gp>(), type), arguments[0], scratch);
  }
  const Xmm& target = result.as<Xmm>();
  // In place, these instructions need not wait for the upper part of another register, which they would keep.
  if (arguments.size() == 1) as.move(target, arguments[0]);
  switch (intrinsic.kind) {
    case IntrinsicKind::kSquareRoot: as.sqrtsd(target, target); break;
    case IntrinsicKind::kAbsolute: as.andps(target, magnitudeMask(type)); break;
    case IntrinsicKind::kFloor: roundToWhole(as, Rounding::kDown, type, target); break;
    case IntrinsicKind::kCeiling: roundToWhole(as, Rounding::kUp, type, target); break;
    case IntrinsicKind::kRoundToEven: roundToWhole(as, Rounding::kToEven, type, target); break;
    case IntrinsicKind::kFusedMultiplyAdd:
      fusedMultiplyAdd(as, type, target, arguments[0], arguments[1], arguments[2]);
      break;
    case IntrinsicKind::kMinimum:
    case IntrinsicKind::kMaximum:
      extreme(as, intrinsic.kind == IntrinsicKind::kMinimum, type, target, arguments[0], arguments[1], scratch);
      break;
    default: fatal("no float template for this intrinsic");
  }
}

void integerIntrinsic(MacroAssembler& as, const Intrinsic& intrinsic, const Gp& result, std::span<const Gp> arguments,
                      const Label& declined) {
  Gp target = sized(result, intrinsic.type);
  Gp first = arguments.empty() ? Gp() : sized(arguments[0], intrinsic.type);
  switch (intrinsic.kind) {
    case IntrinsicKind::kSameBits: as.move(target, first); break;
    case IntrinsicKind::kBitCount: as.popcnt(target, first); break;
    case IntrinsicKind::kLeadingZeros: countZeros(as, true, target, first); break;
    case IntrinsicKind::kTrailingZeros: countZeros(as, false, target, first); break;
    case IntrinsicKind::kReverseBytes:
      as.move(target, first);
      as.bswap(target);
      break;
    case IntrinsicKind::kMultiplyHigh:
      as.mov(x86::rax, first);
      as.imul(x86::rdx, x86::rax, arguments[1].r64());
      break;
    case IntrinsicKind::kGetClass:
      as.mov(result.r32(), classField(first));
      loadMirror(as, result, result);
      break;
    case IntrinsicKind::kIdentityHash:
      as.test(first, first);
      as.jz(declined);
      as.mov(result.r32(), statusField(first));
      as.and_(result.r32(), gc::status::kHashMask);
      as.shr(result.r32(), gc::status::kHashShift);
      as.jz(declined);
      break;
    case IntrinsicKind::kCurrentThread: as.mov(result.r64(), MEMBER(kThread, Thread, mountedThread)); break;
    case IntrinsicKind::kCarrierThread: as.mov(result.r64(), MEMBER(kThread, Thread, javaThread)); break;
    case IntrinsicKind::kScopedValueCache: as.mov(result.r64(), MEMBER(kThread, Thread, scopedValueCache)); break;
    case IntrinsicKind::kSetCurrentThread:
      as.mov(MEMBER(kThread, Thread, mountedThread), arguments.back().r64());
      break;
    case IntrinsicKind::kSetScopedValueCache:
      as.mov(MEMBER(kThread, Thread, scopedValueCache), arguments.back().r64());
      break;
    case IntrinsicKind::kSpinWait: as.pause(); break;
    case IntrinsicKind::kUnsafeFence:
      if (intrinsic.isVolatile) storeLoadFence(as);
      break;
    default: fatal("no integer template for this intrinsic");
  }
}

void unsafeAccess(MacroAssembler& as, const Intrinsic& intrinsic, Mem place, std::span<const Gp> values,
                  const Gp& scratch) {
  Type type = intrinsic.type;
  bool isReference = type == Type::kReference;
  place.setSize(1U << sizeShift(type));
  switch (intrinsic.kind) {
    case IntrinsicKind::kUnsafeGet:
      load(as, type, x86::rax, place);
      if (type == Type::kBoolean) {  // any byte may lie there
        as.test(x86::eax, x86::eax);
        as.setnz(x86::al);
      }
      return;
    case IntrinsicKind::kUnsafePut:
      if (isReference) {
        storeReference(as, place, values[0], scratch);
      } else {
        store(as, type, place, values[0]);
      }
      if (intrinsic.isVolatile) storeLoadFence(as);
      return;
    case IntrinsicKind::kUnsafeGetAndAdd: {
      Gp addend = encoded(as, type, x86::rax, values[0]);
      as.lock().xadd(place, addend);
      break;
    }
    case IntrinsicKind::kUnsafeGetAndSet: as.xchg(place, encoded(as, type, x86::rax, values[0])); break;
    default: {
      Gp expected = encoded(as, type, x86::rax, values[0]);
      Gp replacement = encoded(as, type, scratch, values[1]);
      as.lock().cmpxchg(place, replacement, expected);
    }
  }
  if (intrinsic.kind == IntrinsicKind::kUnsafeCompareAndSet) {
    as.sete(x86::al);
    as.movzx(x86::eax, x86::al);
  } else if (isReference) {
    as.shl(x86::rax, gc::referenceShift);
  }
  if (isReference) writeBarrier(as, place, scratch);
}

}  // namespace tosca::interp::templates
