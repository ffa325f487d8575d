// Handlers that move and compute values.
#include "interp/templates/arithmetic.h"

#include "interp/handlers/generator.h"
#include "runtime/linking/operations.h"

namespace tosca::interp {

using templates::Operation;
void HandlerGenerator::emitNothing() { finish(); }

void HandlerGenerator::emitMove() {
  Operand value = source(0, Type::kLong);
  if (value.isReg()) return finish(value.as<Gp>());
  as.move(resultRegister(), value);
  finish(resultRegister());
}

// The values are all settled, and the payload is the slot of the lowest.
void HandlerGenerator::emitShuffle() {
  constexpr x86::Gpq kValues[] = {rcx, rdx, rbx, x86::rdi};
  bool isSwap = form_.opcode == classfile::Opcode::kSwap;
  int moved = form_.valueCount;
  int count = moved + form_.skipCount;
  auto home = [](int position) { return x86::qword_ptr(kFrame, rax, 0, -kSlotBytes * position); };
  as.movsxd(rax, payload());
  for (int i = 0; i < count; i++) as.mov(kValues[i], home(i));
  if (!isSwap && !machine.hasRegisters) as.sub(rsp, kSlotBytes * moved);
  for (int i = form_.skipCount == 0 ? moved : 0; i < (isSwap ? count : count + moved); i++) {
    as.mov(home(i), kValues[i < moved ? form_.skipCount + i : i - moved]);
  }
  finish();
}

// Floats and doubles wait in integer registers and slots like any other value, and visit vector registers to compute.
Operand HandlerGenerator::floatSource(int index, Type type, const Xmm& scratch, bool mayBeMemory) {
  Operand value = source(index, type);
  if (value.isMem() && mayBeMemory) return value;
  as.move(scratch, value);
  return scratch;
}

void HandlerGenerator::finishFloat(const Xmm& value, Type type) {
  as.move(sized(resultRegister(), type), value);
  finish(resultRegister());
}

void HandlerGenerator::floatArithmetic() {
  Operation operation = templates::operationOf(form_.opcode);
  Type type = form_.type;
  if (operation == Operation::kRem) {
    as.move(sized(rdx, type), source(1, type));
    as.move(sized(x86::rdi, type), source(0, type));
    as.mov(rbx, kPc);
    as.mov(x86::rsi, rdx);
    for (const Gp& cache : kCache) as.push(cache);
    callLeaf(reinterpret_cast<void*>(type == Type::kFloat ? templates::floatRemainder : templates::doubleRemainder));
    as.pop(kCache[1]);
    as.pop(kCache[0]);
    return finish(rax);
  }
  floatSource(0, type, xmm0, false);
  if (operation == Operation::kNeg) {
    templates::floatNegate(as, type, xmm0);
  } else {
    templates::floatOperation(as, operation, type, xmm0, floatSource(1, type, xmm1, true));
  }
  finishFloat(xmm0, type);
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
  Gp divisor = sourceRegister(1, form_.type);
  as.test(divisor, divisor);
  as.jz(outOfLine([this] { stop(Stop::kThrowing, operations::throwDivisionByZero); }));
  as.move(sized(rax, form_.type), source(0, form_.type));
  templates::divide(as, divisor);
  finish(templates::operationOf(form_.opcode) == Operation::kDiv ? rax : rdx);
}

void HandlerGenerator::emitConvert() {
  const classfile::OpcodeInfo& info = classfile::infoOf(form_.opcode);
  Type from = info.operands[0];
  Operand value = isFloating(from) ? floatSource(0, from, xmm0, false) : sourceRegister(0, from);
  if (isFloating(info.result)) {
    templates::convert(as, form_.opcode, xmm0, value.as<x86::Reg>());
    return finishFloat(xmm0, info.result);
  }
  templates::convert(as, form_.opcode, resultRegister(), value.as<x86::Reg>());
  finish(resultRegister());
}

void HandlerGenerator::emitCompare() {
  bool isFloat = isFloating(form_.type);
  Operand left = isFloat ? floatSource(0, form_.type, xmm0, false) : sourceRegister(0, form_.type);
  Operand right = isFloat ? floatSource(1, form_.type, xmm1, true) : source(1, form_.type);
  templates::compareThreeWay(as, form_.opcode, resultRegister(), left.as<x86::Reg>(), right);
  finish(resultRegister());
}

}  // namespace tosca::interp
