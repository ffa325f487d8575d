// Handlers that move and compute values.
#include "interp/shared/templates/arithmetic.h"

#include "interp/handlers/generator.h"
#include "runtime/operations/operations.h"

namespace tosca::interp {

using templates::Operation;

void HandlerGenerator::emitNothing() { finish(); }

void HandlerGenerator::emitMove() {
  Operand value = source(0, Type::kLong);
  if (value.isReg()) return finish(value.as<Gp>());
  as.move(resultRegister(), value);
  finish(resultRegister());
}

// The values are all spilled. They are read, bottom first, and written back as: moved, skipped, and for a dup moved.
void HandlerGenerator::emitShuffle() {
  constexpr x86::Gpq kValues[] = {rcx, rdx, rbx, rdi};
  bool isSwap = form_.opcode == classfile::Opcode::kSwap;
  int moved = form_.valueCount;
  int count = moved + form_.skipCount;
  auto home = [](int position) { return x86::qword_ptr(kFrame, kOffset, 0, -kSlotBytes * position); };
  as.movsxd(kOffset, PAYLOAD(ShufflePayload, lowestSlot));
  for (int i = 0; i < count; i++) as.mov(kValues[i], home(i));
  if (!isSwap) machine->changeStackDepth(as, moved);
  for (int i = form_.skipCount == 0 ? moved : 0; i < (isSwap ? count : count + moved); i++) {
    as.mov(home(i), kValues[i < moved ? form_.skipCount + i : i - moved]);
  }
  finish();
}

// Floats and doubles wait in integer registers and slots like any other value, and visit vector registers to compute.
Xmm HandlerGenerator::floatRegister(int index, Type type) {
  as.move(x86::xmm(index), source(index, type));
  return x86::xmm(index);
}

Operand HandlerGenerator::floatSource(int index, Type type) {
  Operand value = source(index, type);
  if (value.isMem()) return value;
  as.move(x86::xmm(index), value);
  return x86::xmm(index);
}

void HandlerGenerator::finishFloat(const Xmm& value, Type type) {
  as.move(sized(resultRegister(), type), value);
  finish(resultRegister());
}

void HandlerGenerator::floatArithmetic() {
  Operation operation = templates::operationOf(form_.opcode);
  Xmm accumulator = floatRegister(0, form_.type);
  if (operation == Operation::kNeg) {
    templates::floatNegate(as, form_.type, accumulator);
  } else if (operation == Operation::kRem) {
    templates::floatRemainder(as, form_.type, accumulator, floatSource(1, form_.type), x86::xmm1);
  } else {
    templates::floatOperation(as, operation, form_.type, accumulator, floatSource(1, form_.type));
  }
  finishFloat(accumulator, form_.type);
}

void HandlerGenerator::emitArithmetic() {
  if (isFloating(form_.type)) return floatArithmetic();
  Operation operation = templates::operationOf(form_.opcode);
  Gp left = sourceRegister(0, form_.type);
  Operand right;
  if (templates::isShift(operation)) {
    right = sourceRegister(1, Type::kInt);
  } else if (operation != Operation::kNeg) {
    right = source(1, form_.type);
  }
  Gp result = sized(resultRegister(), form_.type);
  templates::integerOperation(as, operation, result, left, right);
  finish(result);
}

void HandlerGenerator::emitDivide() {
  const Gp quotient = rax;  // idiv's choice
  const Gp remainder = rdx;
  Gp divisor = sourceRegister(1, form_.type);
  as.test(divisor, divisor);
  as.jz(outOfLine([this] { callRuntime(Progress::kThrowing, operations::throwDivisionByZero); }));
  as.move(sized(quotient, form_.type), source(0, form_.type));
  templates::divide(as, divisor);
  finish(templates::operationOf(form_.opcode) == Operation::kDiv ? quotient : remainder);
}

void HandlerGenerator::emitConvert() {
  const classfile::OpcodeInfo& info = classfile::infoOf(form_.opcode);
  Type from = info.operands[0];
  x86::Reg value = isFloating(from) ? x86::Reg(floatRegister(0, from)) : sourceRegister(0, from);
  if (isFloating(info.result)) {
    const Xmm converted = x86::xmm0;
    templates::convert(as, form_.opcode, converted, value);
    return finishFloat(converted, info.result);
  }
  templates::convert(as, form_.opcode, resultRegister(), value);
  finish(resultRegister());
}

void HandlerGenerator::emitCompare() {
  bool isFloat = isFloating(form_.type);
  x86::Reg left = isFloat ? x86::Reg(floatRegister(0, form_.type)) : sourceRegister(0, form_.type);
  Operand right = isFloat ? floatSource(1, form_.type) : source(1, form_.type);
  templates::compareThreeWay(as, form_.opcode, resultRegister(), left, right);
  finish(resultRegister());
}

}  // namespace tosca::interp
