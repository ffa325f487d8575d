// Templates that read, write, test, make and lock objects (see arithmetic.h for what a template is).
//
// A reference in a register is a plain address; reading through null faults, which is the null check for offsets
// below kImplicitNullCheckBytes. A register that holds a Class or a Method may be passed at either width. Scratch
// registers differ from all others unless it says so.
#pragma once

#include "interp/shared/templates/macro_assembler.h"
#include "runtime/objects/class.h"

namespace tosca::interp::templates {

// ---- Fields and elements. `place` needs no size. Only the first instruction that touches it may fault. ----

// Into an integer register, or a float or double into either kind.
void load(MacroAssembler& as, Type type, const x86::Reg& result, Mem place);
// From a register or an immediate. A boolean must already be 0 or 1. For a reference, only the immediate 0.
void store(MacroAssembler& as, Type type, Mem place, const Operand& value);
// `scratch` may be `value`.
void storeReferenceWithoutBarrier(MacroAssembler& as, Mem place, const Gp& value, const Gp& scratch);
// The write barrier of all generated code. `scratch` may be part of `place`.
void writeBarrier(MacroAssembler& as, const Mem& place, const Gp& scratch);
void storeReference(MacroAssembler& as, const Mem& place, const Gp& value, const Gp& scratch);
// Follows a volatile store. On x86 no other access needs a fence.
void storeLoadFence(MacroAssembler& as);

inline Mem classField(const Gp& object) { return x86::dword_ptr(object.r64(), offsetof(Object, shapeAddress)); }
inline Mem statusField(const Gp& object) { return x86::dword_ptr(object.r64(), gc::kStatusOffset); }
inline Mem lengthField(const Gp& array) { return x86::dword_ptr(array.r64(), gc::kLengthOffset); }
inline Mem element(const Gp& array, const Gp& index, Type type) {
  return x86::ptr(array.r64(), index.r64(), sizeShift(type), gc::kElementsOffset);
}

// `index` is a register or an immediate. One unsigned comparison catches negative ones too.
void checkBounds(MacroAssembler& as, const Gp& array, const Operand& index, const Label& outside);
// bastore serves byte and boolean arrays: gives the value to store in this one.
void maskIfBooleanArray(MacroAssembler& as, const Gp& array, const Gp& value);

// ---- Types ----

// Goes to `label` if the answer to whether `type` is a subtype of `target` is `outcome`. `scratch` is used only if the
// target is secondary.
void jumpOnSubtype(MacroAssembler& as, const Gp& type, const Class* target, bool outcome, const Label& label,
                   const Gp& scratch);
// For a target that is known only when the code runs. Falls through if `type` is a subtype of it.
void checkSubtype(MacroAssembler& as, const Gp& type, const Gp& target, const Label& failed, const Gp& scratch);
// Falls through if `value`, which may be null, may be stored in `array`.
void checkArrayStore(MacroAssembler& as, const Gp& array, const Gp& value, const Label& failed, const Gp& valueClass,
                     const Gp& elementClass, const Gp& scratch);
// `result` may be `type`.
void loadMirror(MacroAssembler& as, const Gp& result, const Gp& type);

// ---- Allocation. The object comes zeroed. Types, sizes and lengths are registers or immediates. ----

// `top` is bufferTop(), or else `end` if that equals it. Unless it goes to `slow`, `end` is left with the new top.
Mem bufferTop();
void allocateInstance(MacroAssembler& as, const Gp& result, const Operand& type, const Operand& bytes,
                      const Label& slow, const Gp& end, const Operand& top = bufferTop());
// A negative length goes to `slow` too.
void allocateArray(MacroAssembler& as, const Gp& result, const Operand& type, int elementShift, const Operand& length,
                   const Label& slow, const Gp& end, const Operand& top = bufferTop());

// ---- Monitors (runtime/threads/monitor.h). At `slow` nothing has changed. `object` is not null. ----

// Destroys rax.
void lock(MacroAssembler& as, const Gp& object, const Label& slow, const Gp& record);
void unlock(MacroAssembler& as, const Gp& object, const Label& slow, const Gp& record);

}  // namespace tosca::interp::templates
