// Handlers for arrays, fields, allocation, type tests and monitors.
#include "interp/shared/templates/objects.h"

#include "interp/handlers/generator.h"
#include "interp/shared/templates/arithmetic.h"
#include "runtime/continuations/switching.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/objects/known.h"
#include "runtime/operations/operations.h"
#include "runtime/threads/monitor.h"

namespace tosca::interp {

namespace {

Array* newMultiArray(Thread* thread, Class* type, const Value* firstLength, int32_t dimensions) {
  int32_t lengths[UINT8_MAX];
  for (int32_t i = 0; i < dimensions; i++) lengths[i] = firstLength[-i].asInt();
  return operations::newMultiArray(thread, type, lengths, dimensions);
}

// A frame may leave only a monitor that it has entered itself (JVMS 2.11.10), so that its callers can count on theirs.
void exitOwnMonitor(Thread* thread, Object* object) {
  if (frameHoldsMonitor(thread, thread->exitFrame->caller, object)) {
    exitMonitor(thread, object);
    return;
  }
  throwNew(thread, library::kIllegalMonitorStateException);
}

}  // namespace

void HandlerGenerator::emitArrayLength() {
  Gp result = resultRegister();
  as.mov(result.r32(), templates::lengthField(sourceRegister(0)));
  finish(result);
}

Mem HandlerGenerator::checkedElement() {
  Gp array = sourceRegister(0);
  Gp index = sourceRegister(1, Type::kInt);
  Label outside = outOfLine([=, this] {
    callRuntime(Progress::kThrowing, operations::throwIndexOutOfBounds, {index, templates::lengthField(array)});
  });
  templates::checkBounds(as, array, index, outside);
  return templates::element(array, index, form_.type);
}

void HandlerGenerator::emitArrayLoad() {
  templates::load(as, form_.type, resultRegister(), checkedElement());
  finish(resultRegister());
}

void HandlerGenerator::storeSource(int index, Type type, const Mem& place) {
  const Gp encoded = rdx;                      // no `place` uses it
  if (form_.sources[index] == Place::kZero) {  // and null needs no barrier
    templates::store(as, type, place, Imm(0));
  } else if (type == Type::kReference) {
    templates::storeReference(as, place, sourceRegister(index), encoded);
  } else if (type == Type::kBoolean) {
    templates::narrow(as, type, encoded, sourceRegister(index, type));
    templates::store(as, type, place, encoded);
  } else {
    templates::store(as, type, place, sourceRegister(index, type));
  }
  if (form_.isVolatile) templates::storeLoadFence(as);
}

void HandlerGenerator::emitArrayStore() {
  Mem place = checkedElement();
  if (form_.sources[2] != Place::kZero && form_.type == Type::kReference) {
    Gp value = sourceRegister(2);
    Label wrongType = outOfLine([=, this] { callRuntime(Progress::kThrowing, operations::throwArrayStore, {value}); });
    const Gp elementClass = rcx;
    const Gp scratch = rdx;
    templates::checkArrayStore(as, sourceRegister(0), value, wrongType, kClass, elementClass, scratch);
  } else if (form_.sources[2] != Place::kZero && form_.type == Type::kByte) {
    const Gp masked = eax;
    as.move(masked, source(2, Type::kInt));
    templates::maskIfBooleanArray(as, sourceRegister(0), masked);
    loaded_[2] = masked;
  }
  storeSource(2, form_.type, place);
  finish();
}

void HandlerGenerator::emitGetField() {
  as.mov(kOffset.r32(), PAYLOAD(FieldPayload, offset));
  if (form_.isFar) checkNotNull(sourceRegister(0));
  templates::load(as, form_.type, resultRegister(), x86::ptr(sourceRegister(0), kOffset));
  finish(resultRegister());
}

void HandlerGenerator::emitPutField() {
  as.mov(kOffset.r32(), PAYLOAD(FieldPayload, offset));
  if (form_.isFar) checkNotNull(sourceRegister(0));
  storeSource(1, form_.type, x86::ptr(sourceRegister(0), kOffset));
  finish();
}

void HandlerGenerator::emitLoadRoot() {
  const Gp root = rax;
  as.mov(root.r32(), PAYLOAD(StaticPayload, root));
  as.mov(resultRegister(), x86::qword_ptr(root));
  finish(resultRegister());
}

// Static fields lie in their class's mirror, which the collector may move.
Mem HandlerGenerator::staticField() {
  const Gp mirror = rax;
  const Gp offset = rcx;
  as.mov(mirror.r32(), PAYLOAD(StaticPayload, root));
  as.mov(offset.r32(), PAYLOAD(StaticPayload, offset));
  as.mov(mirror, x86::qword_ptr(mirror));
  return x86::ptr(mirror, offset);
}

void HandlerGenerator::emitGetStatic() {
  if (form_.isConstant) {
    as.mov(resultRegister(), PAYLOAD(ConstantPayload, value));
  } else {
    templates::load(as, form_.type, resultRegister(), staticField());
  }
  finish(resultRegister());
}

void HandlerGenerator::emitPutStatic() {
  storeSource(0, form_.type, staticField());
  finish();
}

void HandlerGenerator::emitNew() {
  auto allocateSlowly = [this] {
    callRuntime(Progress::kDuring, operations::newInstance, {PAYLOAD(ClassPayload, type)});
    finish(kResult);
  };
  if (form_.isSlow) return allocateSlowly();
  const Gp bytes = rbx;
  as.mov(kNamed.r32(), PAYLOAD(ClassPayload, type));
  as.mov(bytes.r32(), PAYLOAD(ClassPayload, detail));
  templates::allocateInstance(as, kResult, kNamed, bytes, outOfLine(allocateSlowly), kScratch);
  finish(kResult);
}

void HandlerGenerator::emitNewArray() {
  Gp length = sourceRegister(0, Type::kInt);
  Operand type = kNamed.r32();
  if (form_.type == Type::kReference) {
    as.mov(kNamed.r32(), PAYLOAD(ClassPayload, type));
  } else {
    type = Imm(lowAddress(primitiveArrayClass(form_.type)));
  }
  Label slow = outOfLine([=, this] {
    callRuntime(Progress::kDuring, operations::newArray, {type, length});
    finish(kResult);
  });
  templates::allocateArray(as, kResult, type, sizeShift(form_.type), length, slow, kScratch);
  finish(kResult);
}

void HandlerGenerator::emitNewMultiArray() {
  const Gp firstLength = x86::r10;
  auto findLengths = [&] {
    as.movsxd(firstLength, PAYLOAD(ClassPayload, firstLength));
    as.add(firstLength, kFrame);
  };
  findLengths();
  callRuntime(Progress::kDuring, newMultiArray,
              {PAYLOAD(ClassPayload, type), firstLength, PAYLOAD(ClassPayload, detail)});
  findLengths();
  machine->setStackTop(as, x86::ptr(firstLength, kSlotBytes));  // pops the lengths
  finish(kResult);
}

// Goes straight on if the source is an instance of the payload's class.
void HandlerGenerator::testType(const Label& isNull, const Label& failed) {
  Gp object = sourceRegister(0);
  as.test(object, object);
  as.jz(!form_.isProfiled ? isNull : outOfLine([=, this] {
    loadProfile();
    as.inc(MEMBER(kProfile, TypeProfile, nulls));
    as.jmp(isNull);
  }));
  as.mov(kClass.r32(), templates::classField(object));
  recordClass();
  as.mov(kNamed.r32(), PAYLOAD(ClassPayload, type));
  Label passed = as.newLabel();
  as.cmp(kClass.r32(), kNamed.r32());
  as.jne(outOfLine([=, this] {
    templates::checkSubtype(as, kClass, kNamed, failed, kScratch);
    as.jmp(passed);
  }));
  as.bind(passed);
}

void HandlerGenerator::emitCheckCast() {
  Gp object = sourceRegister(0);
  Label passed = as.newLabel();
  Label failed = outOfLine([=, this] {
    callRuntime(Progress::kThrowing, operations::throwClassCast, {object, PAYLOAD(ClassPayload, type)});
  });
  testType(passed, failed);
  as.bind(passed);
  finish(object);
}

void HandlerGenerator::emitInstanceOf() {
  Label failed = as.newLabel();
  auto answer = [&](bool value) {
    bool jumps = form_.result == (value ? Place::kJumpUnlessZero : Place::kJumpIfZero);
    if (jumps) return jumpTo(resultTarget());
    if (isJump(form_.result)) return finish();
    as.mov(resultRegister().r32(), value ? 1 : 0);
    finish(resultRegister());
  };
  testType(failed, failed);
  isBeforeNext_ = false;
  answer(true);
  isBeforeNext_ = true;
  as.bind(failed);
  answer(false);
}

void HandlerGenerator::emitMonitorEnter() {
  Gp object = sourceRegister(0);
  checkNotNull(object);
  Label slow = outOfLine([=, this] {
    callRuntime(Progress::kDuring, enterMonitorOrUnmount, {object, kFrame});
    finish();
  });
  templates::lock(as, object, slow, kScratch);
  finish();
}

void HandlerGenerator::checkNewestLockIsOwn(const Label& otherwise) {
  const Gp locker = rdx;
  as.mov(locker, MEMBER(kThread, Thread, lockTop));
  as.mov(locker, MEMBER(locker, LockRecord, frame).cloneAdjusted(-int64_t{sizeof(LockRecord)}));
  as.sub(locker, kFrame);
  as.cmp(locker, LockRecord::kRecursive);
  as.ja(otherwise);
}

void HandlerGenerator::emitMonitorExit() {
  Gp object = sourceRegister(0);
  checkNotNull(object);
  Label slow = outOfLine([=, this] {
    callRuntime(Progress::kDuring, exitOwnMonitor, {object});
    finish();
  });
  checkNewestLockIsOwn(slow);
  templates::unlock(as, object, slow, kScratch);
  finish();
}

}  // namespace tosca::interp
