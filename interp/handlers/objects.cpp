// Handlers for arrays, fields, allocation, type tests and monitors.
#include "interp/templates/objects.h"

#include <algorithm>

#include "interp/handlers/generator.h"
#include "interp/templates/arithmetic.h"
#include "runtime/linking/operations.h"
#include "runtime/objects/known.h"
#include "runtime/threads/monitor.h"

namespace tosca::interp {

namespace {

Array* newMultiArray(Thread* thread, Class* type, const Value* firstLength, int32_t dimensions) {
  int32_t lengths[UINT8_MAX];
  for (int32_t i = 0; i < dimensions; i++) lengths[i] = firstLength[-i].asInt();
  return operations::newMultiArray(thread, type, lengths, dimensions);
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
  templates::checkBounds(as, array, index, outOfLine([=, this] {
                           stop(Stop::kThrowing, operations::throwIndexOutOfBounds,
                                {index, templates::lengthField(array)});
                         }));
  return templates::element(array, index, form_.type);
}

void HandlerGenerator::emitArrayLoad() {
  templates::load(as, form_.type, resultRegister(), checkedElement());
  finish(resultRegister());
}

// Uses rdx.
void HandlerGenerator::storeSource(int index, Type type, const Mem& place) {
  if (form_.sources[index] == Place::kZero) {  // and null needs no barrier
    templates::store(as, type, place, Imm(0));
  } else if (type == Type::kReference) {
    templates::storeReference(as, place, sourceRegister(index), rdx);
  } else if (type == Type::kBoolean) {
    templates::narrow(as, type, rdx, sourceRegister(index, type));
    templates::store(as, type, place, rdx);
  } else {
    templates::store(as, type, place, sourceRegister(index, type));
  }
  if (form_.isVolatile) templates::storeLoadFence(as);
}

void HandlerGenerator::emitArrayStore() {
  Mem place = checkedElement();
  if (form_.sources[2] != Place::kZero && form_.type == Type::kReference) {
    Gp value = sourceRegister(2);
    Label wrongType = outOfLine([=, this] { stop(Stop::kThrowing, operations::throwArrayStore, {value}); });
    templates::checkArrayStore(as, sourceRegister(0), value, wrongType, rax, rcx, rdx);
  } else if (form_.sources[2] != Place::kZero && form_.type == Type::kByte) {
    as.move(eax, source(2, Type::kInt));
    templates::maskIfBooleanArray(as, sourceRegister(0), loaded_[2] = eax);
  }
  storeSource(2, form_.type, place);
  finish();
}

void HandlerGenerator::emitGetField() {
  as.mov(eax, payload());
  templates::load(as, form_.type, resultRegister(), x86::ptr(sourceRegister(0), rax));
  finish(resultRegister());
}

void HandlerGenerator::emitPutField() {
  as.mov(eax, payload());
  storeSource(1, form_.type, x86::ptr(sourceRegister(0), rax));
  finish();
}

void HandlerGenerator::emitLoadRoot() {
  as.mov(eax, PAYLOAD(StaticPayload, root));
  as.mov(resultRegister(), x86::qword_ptr(rax));
  finish(resultRegister());
}

Mem HandlerGenerator::staticField() {
  as.mov(eax, PAYLOAD(StaticPayload, root));
  as.mov(ecx, PAYLOAD(StaticPayload, offset));
  as.mov(rax, x86::qword_ptr(rax));
  return x86::ptr(rax, rcx);
}

void HandlerGenerator::emitGetStatic() {
  if (form_.isConstant) {
    as.mov(resultRegister(), payload().cloneResized(sizeof(Value)));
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
  auto callRuntime = [this] {
    stop(Stop::kDuring, operations::newInstance, {PAYLOAD(ClassPayload, type)});
    finish(rax);
  };
  if (form_.isSlow) return callRuntime();
  as.mov(edx, PAYLOAD(ClassPayload, type));
  as.mov(x86::ebx, PAYLOAD(ClassPayload, detail));
  templates::allocateInstance(as, rax, rdx, rbx, outOfLine(callRuntime), rcx);
  finish(rax);
}

void HandlerGenerator::emitNewArray() {
  Gp length = sourceRegister(0, Type::kInt);
  Operand type = edx;
  if (form_.type == Type::kReference) {
    as.mov(edx, PAYLOAD(ClassPayload, type));
  } else {
    type = Imm(lowAddress(primitiveArrayClass(form_.type)));
  }
  Label slow = outOfLine([=, this] {
    stop(Stop::kDuring, operations::newArray, {type, length});
    finish(rax);
  });
  templates::allocateArray(as, rax, type, sizeShift(form_.type), length, slow, rcx);
  finish(rax);
}

void HandlerGenerator::emitNewMultiArray() {
  const Gp firstLength = x86::r10;
  auto findLengths = [&] {
    as.movsxd(firstLength, PAYLOAD(ClassPayload, firstLength));
    as.add(firstLength, kFrame);
  };
  findLengths();
  stop(Stop::kDuring, newMultiArray, {PAYLOAD(ClassPayload, type), firstLength, PAYLOAD(ClassPayload, detail)});
  if (!machine.hasRegisters) {
    findLengths();
    as.lea(x86::rsp, x86::ptr(firstLength, kSlotBytes));
  }
  finish(rax);
}

void HandlerGenerator::testType(const Label& isNull, const Label& failed) {
  Gp object = sourceRegister(0);
  as.test(object, object);
  as.jz(!form_.isProfiled ? isNull : outOfLine([=, this] {
    as.mov(ecx, x86::dword_ptr(kPc, layout_.profile));
    as.inc(MEMBER(rcx, TypeProfile, nulls));
    as.jmp(isNull);
  }));
  as.mov(eax, templates::classField(object));
  recordType(rax);
  as.mov(edx, PAYLOAD(ClassPayload, type));
  Label passed = as.newLabel();
  as.cmp(eax, edx);
  as.jne(outOfLine([=, this] {
    templates::checkSubtype(as, rax, rdx, failed, rcx);
    as.jmp(passed);
  }));
  as.bind(passed);
}

void HandlerGenerator::emitCheckCast() {
  Gp object = sourceRegister(0);
  Label passed = as.newLabel();
  testType(passed, outOfLine([=, this] {
             stop(Stop::kThrowing, operations::throwClassCast, {object, PAYLOAD(ClassPayload, type)});
           }));
  as.bind(passed);
  finish(object);
}

void HandlerGenerator::emitInstanceOf() {
  Label failed = as.newLabel();
  auto answer = [&](bool value) {
    bool jumps = form_.result == (value ? Place::kJumpUnlessZero : Place::kJumpIfZero);
    if (jumps) return jumpTo(x86::dword_ptr(kPc, layout_.result));
    if (form_.result >= Place::kJumpIfZero) return finish();
    as.mov(resultRegister().r32(), value ? 1 : 0);
    finish(resultRegister());
  };
  testType(failed, failed);
  answer(true);
  as.bind(failed);
  answer(false);
}

void HandlerGenerator::emitMonitorEnter() {
  Gp object = sourceRegister(0);
  as.test(templates::classField(object), eax);
  Label slow = outOfLine([=, this] {
    stop(Stop::kDuring, enterMonitor, {object, kFrame});
    finish();
  });
  templates::lock(as, object, slow, rcx, rdx);
  finish();
}

void HandlerGenerator::emitMonitorExit() {
  Gp object = sourceRegister(0);
  as.test(templates::classField(object), eax);
  Label slow = outOfLine([=, this] {
    stop(Stop::kDuring, operations::monitorExit, {object});
    finish();
  });
  templates::unlock(as, object, slow, rcx);
  finish();
}

}  // namespace tosca::interp
