#include "interp/shared/templates/objects.h"

#include <cassert>

#include "gc/barrier.h"
#include "gc/zeroing.h"
#include "interp/shared/templates/arithmetic.h"
#include "runtime/objects/known.h"
#include "runtime/threads/thread.h"

namespace tosca::interp::templates {

namespace Inst = x86::Inst;

namespace {

Operand as32(const Operand& operand) { return operand.isReg() ? Operand(operand.as<Gp>().r32()) : operand; }

// On entry `cursor` holds the bits of the type's secondary supertypes up to the target's, which is the highest. Their
// number says where in the sorted list to start looking; only a collision makes the search take a second step.
void searchSecondaries(MacroAssembler& as, const Gp& type, const Operand& target, const Label& failed,
                       const Gp& cursor) {
  Label next = as.newLabel();
  Label found = as.newLabel();
  as.test(cursor.r64(), cursor.r64());
  as.jns(failed);
  as.popcnt(cursor.r64(), cursor.r64());
  as.shl(cursor.r32(), 2);
  as.add(cursor.r32(), MEMBER(type, Class, secondarySupertypes));
  as.bind(next);
  as.emit(Inst::kIdCmp, x86::dword_ptr(cursor.r64(), -4), as32(target));
  as.short_().je(found);
  as.add(cursor.r32(), 4);
  as.cmp(x86::dword_ptr(cursor.r64(), -4), 0);
  as.jne(next);
  as.jmp(failed);
  as.bind(found);
}

// Bump allocation, for instances and arrays. `newTop` is the end of the object that starts at `result`.
void claim(MacroAssembler& as, const Gp& result, const Gp& newTop, const Operand& type, const Label& slow) {
  assert(isApart(result, {newTop, type}) && isApart(newTop, {type}));
  as.cmp(newTop.r64(), MEMBER(kThread, Thread, buffer.end));
  as.ja(slow);
  as.mov(bufferTop(), newTop.r64());
  as.emit(Inst::kIdMov, classField(result), as32(type));
  as.prefetcht0(x86::ptr(result.r64(), gc::kPrefetchAheadBytes));
}

Mem statusByte(const Gp& object, int index) { return x86::byte_ptr(object.r64(), gc::kStatusOffset + index); }
Mem ownersByte(const Gp& object) { return statusByte(object, gc::status::kOwnersByte); }
constexpr int32_t kLockedInByte = gc::status::kLocked >> 8 * gc::status::kOwnersByte;

constexpr int32_t kRecordBytes = sizeof(LockRecord);
Mem newestObject(const Gp& top) { return MEMBER(top, LockRecord, object).cloneAdjusted(-kRecordBytes); }

}  // namespace

void load(MacroAssembler& as, Type type, const x86::Reg& result, Mem place) {
  place.setSize(1U << sizeShift(type));
  if (result.isXmm()) {
    as.emit(type == Type::kDouble ? Inst::kIdMovsd : Inst::kIdMovss, result, place);
    return;
  }
  const Gp& target = result.as<Gp>();
  if (type == Type::kBoolean || type == Type::kChar) {
    as.movzx(target.r32(), place);
  } else if (type == Type::kByte || type == Type::kShort) {
    as.movsx(target.r32(), place);
  } else if (type == Type::kReference) {
    as.mov(target.r32(), place);
    as.shl(target.r64(), gc::referenceShift);
  } else {
    as.mov(sized(target, type), place);
  }
}

void store(MacroAssembler& as, Type type, Mem place, const Operand& value) {
  place.setSize(1U << sizeShift(type));
  if (value.isImm()) {
    as.mov(place, value.as<Imm>());
  } else if (value.as<x86::Reg>().isXmm()) {
    as.emit(type == Type::kDouble ? Inst::kIdMovsd : Inst::kIdMovss, place, value);
  } else {
    const Gp& source = value.as<Gp>();
    const Gp widths[] = {source.r8(), source.r16(), source.r32(), source.r64()};
    as.mov(place, widths[sizeShift(type)]);
  }
}

void storeReferenceWithoutBarrier(MacroAssembler& as, Mem place, const Gp& value, const Gp& scratch) {
  assert(isApart(scratch, {place}));
  if (hasBitInstructions()) {
    as.rorx(scratch.r64(), value.r64(), gc::referenceShift);  // a shift, since the low bits are zero
  } else {
    as.move(scratch.r64(), value.r64());
    as.shr(scratch.r64(), gc::referenceShift);
  }
  place.setSize(sizeof(gc::Reference));
  as.mov(place, scratch.r32());
}

void writeBarrier(MacroAssembler& as, const Mem& place, const Gp& scratch) {
  if (gc::barrier.kind == gc::WriteBarrier::Kind::kNone) return;
  as.lea(scratch.r64(), place);
  as.shr(scratch.r64(), gc::kCardShift);
  as.mov(x86::byte_ptr(scratch.r64(), static_cast<int32_t>(gc::barrier.cardOrigin)), gc::kDirtyCard);
}

void storeReference(MacroAssembler& as, const Mem& place, const Gp& value, const Gp& scratch) {
  storeReferenceWithoutBarrier(as, place, value, scratch);
  writeBarrier(as, place, scratch);
}

// Any locked instruction is a full fence, and cheaper than mfence. Below the stack pointer it delays no other access.
void storeLoadFence(MacroAssembler& as) { as.lock().add(x86::dword_ptr(x86::rsp, -64), 0); }

void checkBounds(MacroAssembler& as, const Gp& array, const Operand& index, const Label& outside) {
  as.emit(Inst::kIdCmp, lengthField(array), as32(index));
  as.jbe(outside);
}

void maskIfBooleanArray(MacroAssembler& as, const Gp& array, const Gp& value) {
  Label done = as.newLabel();
  as.cmp(classField(array), lowAddress(primitiveArrayClass(Type::kBoolean)));
  as.short_().jne(done);
  as.and_(value.r32(), 1);
  as.bind(done);
}

// A class lists its first superclasses by depth, in its display, so one compare finds those. The rest, and interfaces,
// are its secondary supertypes.
void jumpOnSubtype(MacroAssembler& as, const Gp& type, const Class* target, bool outcome, const Label& label,
                   const Gp& scratch) {
  if (!target->isSecondary()) {
    as.cmp(MEMBER(type, Class, display[0]).cloneAdjusted(int64_t{4} * target->displayIndex), lowAddress(target));
    as.j(outcome ? CondCode::kEqual : CondCode::kNotEqual, label);
    return;
  }
  assert(isApart(scratch, {type}));
  const Label failed = outcome ? as.newLabel() : label;
  as.mov(scratch.r64(), MEMBER(type, Class, secondaryBits));
  as.shl(scratch.r64(), 63 - target->secondaryBit);
  searchSecondaries(as, type, Imm(lowAddress(target)), failed, scratch);
  if (!outcome) return;
  as.jmp(label);
  as.bind(failed);
}

void checkSubtype(MacroAssembler& as, const Gp& type, const Gp& target, const Label& failed, const Gp& scratch) {
  assert(isApart(scratch, {type, target}));
  Label done = as.newLabel();
  as.movzx(scratch.r32(), MEMBER(target, Class, displayIndex));
  as.cmp(x86::dword_ptr(type.r64(), scratch.r64(), 2, offsetof(Class, display)), target.r32());
  as.je(done);
  as.cmp(scratch.r32(), Class::kDisplaySize);
  as.jne(failed);
  as.movzx(scratch.r32(), MEMBER(target, Class, secondaryBit));
  as.not_(scratch.r32());  // as a shift count, 63 - bit
  if (hasBitInstructions()) {
    as.shlx(scratch.r64(), MEMBER(type, Class, secondaryBits), scratch.r64());
  } else {
    Mem savedType = redZone(2, 8);
    as.mov(savedType, type.r64());
    as.mov(type.r64(), MEMBER(type, Class, secondaryBits));
    integerOperation(as, Operation::kShl, scratch.r64(), type.r64(), scratch);
    as.mov(type.r64(), savedType);
  }
  searchSecondaries(as, type, target, failed, scratch);
  as.bind(done);
}

void checkArrayStore(MacroAssembler& as, const Gp& array, const Gp& value, const Label& failed, const Gp& valueClass,
                     const Gp& elementClass, const Gp& scratch) {
  assert(isApart(elementClass, {value, valueClass}));
  Label done = as.newLabel();
  as.mov(elementClass.r32(), classField(array));
  as.cmp(elementClass.r32(), lowAddress(core.objectArray));  // the commonest, and it saves touching the value
  as.je(done);
  as.test(value.r64(), value.r64());
  as.jz(done);
  as.mov(elementClass.r32(), MEMBER(elementClass, Class, component));
  as.mov(valueClass.r32(), classField(value));
  checkSubtype(as, valueClass, elementClass, failed, scratch);
  as.bind(done);
}

void loadMirror(MacroAssembler& as, const Gp& result, const Gp& type) {
  as.mov(result.r32(), MEMBER(type, Class, mirrorSlot));
  as.mov(result.r64(), x86::qword_ptr(result.r64()));
}

Mem bufferTop() { return MEMBER(kThread, Thread, buffer.top); }

void allocateInstance(MacroAssembler& as, const Gp& result, const Operand& type, const Operand& bytes,
                      const Label& slow, const Gp& end, const Operand& top) {
  as.emit(Inst::kIdMov, result.r64(), top);
  integerOperation(as, Operation::kAdd, end.r64(), result.r64(), bytes);
  claim(as, result, end, type, slow);
}

void allocateArray(MacroAssembler& as, const Gp& result, const Operand& type, int elementShift, const Operand& length,
                   const Label& slow, const Gp& end, const Operand& top) {
  as.emit(Inst::kIdMov, result.r64(), top);
  assert(isApart(result, {length}) && isApart(end, {length}));
  // Taken as unsigned, a negative length is larger than any buffer.
  if (length.isImm()) {
    size_t bytes = gc::arrayBytes(elementShift, length.as<Imm>().valueAs<uint32_t>());
    as.lea(end.r64(), x86::ptr(result.r64(), static_cast<int32_t>(std::min<size_t>(bytes, INT32_MAX))));
  } else {
    const auto alignment = static_cast<int32_t>(gc::objectAlignment());
    as.lea(end.r64(), x86::ptr(result.r64(), length.as<Gp>().r64(), elementShift, gc::kElementsOffset + alignment - 1));
    as.and_(end.r64(), -alignment);
  }
  claim(as, result, end, type, slow);
  as.emit(Inst::kIdMov, lengthField(result), as32(length));
}

// It takes the lock with the same byte that unlock() writes. A wider access would have to wait until that store has
// reached the cache, which doubles the time of a lock that is taken again at once.
void lock(MacroAssembler& as, const Gp& object, const Label& slow, const Gp& record) {
  const Gp scratch = x86::rax;  // cmpxchg compares with it
  assert(isApart(record, {object, scratch}) && isApart(scratch, {object}));
  Label owned = as.newLabel();
  as.mov(record.r64(), MEMBER(kThread, Thread, lockTop));
  as.cmp(record.r64(), MEMBER(kThread, Thread, lockLimit));
  as.jae(slow);
  as.lea(scratch, x86::ptr(kFrame, LockRecord::kRecursive));
  as.cmp(newestObject(record), object.r64());
  as.short_().je(owned);
  as.movzx(scratch.r32(), ownersByte(object));
  as.and_(scratch.r32(), ~kLockedInByte);
  as.lea(record.r32(), x86::ptr(scratch, kLockedInByte));
  as.lock().cmpxchg(ownersByte(object), record.r8());
  as.jne(slow);
  as.mov(record.r64(), MEMBER(kThread, Thread, lockTop));
  as.mov(scratch, kFrame);
  as.bind(owned);
  as.mov(MEMBER(record, LockRecord, object), object.r64());
  as.mov(MEMBER(record, LockRecord, frame), scratch);
  as.add(record.r64(), kRecordBytes);
  as.mov(MEMBER(kThread, Thread, lockTop), record.r64());
}

void unlock(MacroAssembler& as, const Gp& object, const Label& slow, const Gp& record) {
  assert(isApart(record, {object}));
  Label released = as.newLabel();
  as.mov(record.r64(), MEMBER(kThread, Thread, lockTop));
  as.cmp(newestObject(record), object.r64());
  as.jne(slow);
  as.sub(record.r64(), kRecordBytes);
  as.test(MEMBER(record, LockRecord, frame), LockRecord::kRecursive);
  as.short_().jnz(released);
  // A thread that sets kContended between the test and the store is missed here, and finds that out for itself.
  as.test(statusByte(object, 0), gc::status::kContended);
  as.jnz(slow);
  as.and_(ownersByte(object), static_cast<uint8_t>(~kLockedInByte));
  as.bind(released);
  as.mov(MEMBER(kThread, Thread, lockTop), record.r64());
}

}  // namespace tosca::interp::templates
