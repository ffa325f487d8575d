// Translating each bytecode that is not a jump. A superinstruction arises in one of two ways: a load is deferred until
// something uses it, or an instruction absorbs the store or the branch that takes its result.
#include "interp/translator/method_translator.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/objects/known.h"

namespace tosca::interp {

using classfile::Opcode;
using classfile::Tag;

namespace {

bool isBetween(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }
bool isLoad(Opcode opcode) { return isBetween(opcode, Opcode::kIload, Opcode::kAload); }
bool isStore(Opcode opcode) { return isBetween(opcode, Opcode::kIstore, Opcode::kAstore); }
bool comparesWithZero(Opcode opcode) { return isBetween(opcode, Opcode::kIfeq, Opcode::kIfle); }

Form unresolved(Action action, Type type, size_t payloadBytes) {
  return {.action = action, .type = type, .payloadBytes = static_cast<uint8_t>(payloadBytes), .isUnresolved = true};
}

// Moving bits needs no more than their size, so floats share the handlers of ints.
Type storageType(Type type) {
  if (type == Type::kFloat) return Type::kInt;
  return type == Type::kDouble ? Type::kLong : type;
}

}  // namespace

Location MethodTranslator::local(uint32_t index, Type type) const {
  Place place = Place::kSlot;
  if (pins_ && index == 0 && method_->argumentCount != 0) place = Place::kPin0;
  for (int i = 0; i < 2 && loop_ != nullptr; i++) {
    if (loop_->locals[i] == index) place = Place::kPin1 + i;
  }
  return {place, type, state_->localOffset(index)};
}

// The next bytecode, unless something else jumps to it.
std::optional<classfile::Instruction> MethodTranslator::absorbable() const {
  if (next_ >= code_.size() || survey_.labelAt[next_] != 0) return std::nullopt;
  return Instruction(code_, next_);
}

void MethodTranslator::absorb(const Instruction& instruction) {
  next_ = instruction.nextBci();
  if (recorder_ != nullptr) recorder_->absorb(instruction.bci());
}

// If the result of an instruction that pops `popCount` values is stored at once: the local, having skipped the store.
std::optional<Location> MethodTranslator::absorbStore(uint32_t popCount) {
  std::optional<Instruction> next = absorbable();
  if (!folds_ || !next || !isStore(next->opcode())) return std::nullopt;
  Location destination = local(next->local(), next->info().type);
  if (out_.isDeferred(destination.slot, popCount)) return std::nullopt;
  bool isWide = classfile::wordsOf(destination.type) == 2;
  if (isWide && out_.isDeferred(state_->localOffset(next->local() + 1), popCount)) return std::nullopt;
  absorb(*next);
  return destination;
}

// The register machine caches only a result that the very next instruction reads.
bool MethodTranslator::resultIsUsedNext() const {
  if (!machine_.hasRegisters) return false;
  uint32_t above = 0;
  for (uint32_t bci = next_; bci < code_.size() && survey_.labelAt[bci] == 0 && above < Form::kMostPushes; above++) {
    Instruction instruction(code_, bci);
    const classfile::OpcodeInfo& info = instruction.info();
    if (info.normalForm == Opcode::kPutfield) return above < 2;
    if (classfile::isInvoke(info.normalForm)) {
      bool hasReceiver = info.normalForm != Opcode::kInvokestatic && info.normalForm != Opcode::kInvokedynamic;
      return above <
             classfile::MethodDescriptor(pool_->descriptor(instruction.poolIndex())).parameterCount() + hasReceiver;
    }
    if (info.normalForm == Opcode::kGetfield || info.normalForm == Opcode::kPutstatic) return above == 0;
    if (!isLoad(info.normalForm) && !isBetween(info.normalForm, Opcode::kAconstNull, Opcode::kSipush)) {
      return above < info.operandCount;
    }
    bci = instruction.nextBci();
  }
  return false;
}

// Emits an instruction that has a result.
uint32_t MethodTranslator::produce(Draft draft, Type type) {
  draft.result.type = computationalType(type);
  if (std::optional<Location> destination = absorbStore(draft.popCount)) {
    draft.result = *destination;
    return out_.emit(draft);
  }
  std::optional<Instruction> next = absorbable();
  Opcode test = next ? next->opcode() : Opcode::kNop;
  bool jumpsIfZero = test == Opcode::kIfeq || test == Opcode::kIfnull;
  bool testsZero = jumpsIfZero || test == Opcode::kIfne || test == Opcode::kIfnonnull;
  if (!testsZero || !invertsLoops_ || isInverting_ || next->target() <= next->bci()) {
    draft.resultIsUsedNext = resultIsUsedNext();
    return out_.emit(draft);
  }
  draft.result.place = jumpsIfZero ? Place::kJumpIfZero : Place::kJumpUnlessZero;
  draft.settlesRest = true;
  absorb(*next);
  uint32_t payload = out_.emit(draft);
  linkTarget(out_.resultOperand(), next->target());
  return payload;
}

void MethodTranslator::push(const Location& value) {
  if (folds_) return out_.defer(value);
  produce(Draft{.form = {.action = Action::kMove}, .extraSources = {value}}, value.type);
}

void MethodTranslator::loadConstant(const Instruction& instruction) {
  uint16_t index = instruction.poolIndex();
  Type type = classfile::typeOfConstant(*pool_, index);
  switch (pool_->tag(index)) {
    case Tag::kInteger:
    case Tag::kFloat: return push(Location::ofConstant(type, pool_->intAt(index)));
    case Tag::kLong:
    case Tag::kDouble: return push(Location::ofConstant(type, pool_->longAt(index)));
    default: break;
  }
  produce(Draft{.form = type == Type::kReference ? unresolved(Action::kLoadRoot, type, offsetof(StaticPayload, offset))
                                                 : unresolved(Action::kGetStatic, type, sizeof(StaticPayload))},
          type);
}

void MethodTranslator::store(uint32_t index) {
  Location destination = local(index, out_.peek(0).type);
  out_.release(destination.slot, 1);
  // A long or double leaves the next slot as it is, but a reference there is no longer a root.
  if (classfile::wordsOf(destination.type) == 2) out_.release(state_->localOffset(index + 1), 1);
  out_.emit(Draft{.form = {.action = Action::kMove}, .popCount = 1, .result = destination});
}

void MethodTranslator::increment(const Instruction& instruction) {
  Location variable = local(instruction.local(), Type::kInt);
  out_.release(variable.slot, 0);
  uint32_t start = out_.offset();
  out_.emit(Draft{.form = {.action = Action::kArithmetic, .opcode = Opcode::kIadd, .type = Type::kInt},
                  .extraSources = {variable, Location::ofConstant(Type::kInt, instruction.increment())},
                  .result = variable});
  lastIncrement_ = {start, out_.offset(), variable.slot, instruction.increment()};
}

void MethodTranslator::shuffle(Opcode opcode) {
  // The class file counts words, and a long or double is two of them.
  uint32_t values = 0;
  auto take = [&](uint32_t words) {
    uint32_t before = values;
    for (uint32_t taken = 0; taken < words; values++) taken += classfile::wordsOf(out_.peek(values).type);
    return values - before;
  };
  uint32_t moved = take(classfile::shuffleOf(opcode).moved);
  uint32_t skipped = take(classfile::shuffleOf(opcode).skipped);
  if (opcode <= Opcode::kPop2) return out_.pop(moved, folds_);
  out_.shuffle(opcode, moved, skipped, folds_);
}

void MethodTranslator::accessField(const Instruction& instruction) {
  Type type = typeFromDescriptor(pool_->descriptor(instruction.poolIndex())[0]);
  Type stored = storageType(type);
  switch (instruction.opcode()) {
    case Opcode::kGetfield:
      produce(Draft{.form = unresolved(Action::kGetField, stored, sizeof(uint32_t)), .popCount = 1}, type);
      break;
    case Opcode::kPutfield:
      out_.emit(Draft{.form = unresolved(Action::kPutField, stored, sizeof(uint32_t)), .popCount = 2});
      break;
    case Opcode::kGetstatic:
      produce(Draft{.form = unresolved(Action::kGetStatic, stored, sizeof(StaticPayload))}, type);
      break;
    default:
      out_.emit(Draft{.form = unresolved(Action::kPutStatic, stored, sizeof(StaticPayload)), .popCount = 1});
      break;
  }
}

void MethodTranslator::call(const Instruction& instruction) {
  Opcode opcode = instruction.opcode();
  bool hasReceiver = opcode != Opcode::kInvokestatic && opcode != Opcode::kInvokedynamic;
  size_t payloadBytes = offsetof(CallPayload, expected);
  if (opcode == Opcode::kInvokedynamic) {
    payloadBytes = offsetof(CallPayload, selector);
  } else if (opcode == Opcode::kInvokevirtual) {
    payloadBytes = offsetof(CallPayload, receiverCheck);
  } else if (opcode == Opcode::kInvokeinterface || (hasReceiver && method_->holder->isInterface())) {
    payloadBytes = sizeof(CallPayload);
  }
  classfile::MethodDescriptor descriptor(pool_->descriptor(instruction.poolIndex()));
  Draft draft{.form = unresolved(Action::kCall, Type::kVoid, payloadBytes),
              .popCount = descriptor.parameterCount() + hasReceiver,
              .profile = state_->profile.typesAt(instruction.bci())};
  draft.result.type = computationalType(descriptor.returnType());

  // The register machine's call names where its result goes. A pin would miss that write.
  int32_t resultSlot = MethodState::kNoSlot;
  std::optional<Instruction> next = absorbable();
  if (machine_.hasRegisters && draft.result.type != Type::kVoid && next && isStore(next->opcode()) &&
      local(next->local(), Type::kVoid).place == Place::kSlot) {
    if (std::optional<Location> destination = absorbStore(draft.popCount)) resultSlot = destination->slot;
  }
  draft.resultIsUsedNext = resultIsUsedNext();
  out_.emitCall(draft, resultSlot);
  if (loop_ != nullptr) loadPins();
}

void MethodTranslator::checkType(const Instruction& instruction) {
  bool isCast = instruction.opcode() == Opcode::kCheckcast;
  Draft draft{.form = unresolved(isCast ? Action::kCheckCast : Action::kInstanceOf, Type::kVoid,
                                 offsetof(ClassPayload, detail)),
              .popCount = 1,
              .profile = state_->profile.typesAt(instruction.bci())};
  if (!isCast) {
    produce(draft, Type::kInt);
    return;
  }
  std::optional<Location> destination = absorbStore(1);
  draft.form.keepsSource = !destination;
  draft.result = destination.value_or(Location{});
  out_.emit(draft);
}

void MethodTranslator::newMultiArray(const Instruction& instruction) {
  out_.settleAll();
  out_.drop(instruction.dimensions());
  ClassPayload payload{0, instruction.dimensions(), state_->stackOffset(out_.depth())};
  out_.write(produce(Draft{.form = unresolved(Action::kNewMultiArray, Type::kVoid, sizeof payload)}, Type::kReference),
             payload);
}

void MethodTranslator::translateInstruction(const Instruction& instruction) {
  const classfile::OpcodeInfo& info = instruction.info();
  Opcode opcode = info.normalForm;
  out_.bci = instruction.bci();
  if (recorder_ != nullptr) recorder_->start(instruction.bci());
  auto operate = [&](Action action, Opcode which, Type type) {
    Draft draft{.form = {.action = action, .opcode = which, .type = type}, .popCount = info.operandCount};
    info.result != Type::kVoid ? produce(draft, info.result) : out_.emit(draft);
  };

  if (isLoad(opcode)) return push(local(instruction.local(), info.type));
  if (isStore(opcode)) return store(instruction.local());
  if (classfile::isFieldAccess(opcode)) return accessField(instruction);
  if (classfile::isInvoke(opcode)) return call(instruction);
  if (classfile::isStackShuffle(opcode)) return shuffle(opcode);
  if (classfile::isArrayLoad(opcode)) return operate(Action::kArrayLoad, Opcode::kNop, storageType(info.type));
  if (classfile::isArrayStore(opcode)) return operate(Action::kArrayStore, Opcode::kNop, storageType(info.type));
  if (isBetween(opcode, Opcode::kIadd, Opcode::kLxor)) {
    return operate(info.canThrow() ? Action::kDivide : Action::kArithmetic, opcode, info.type);
  }
  if (isBetween(opcode, Opcode::kI2l, Opcode::kI2s)) return operate(Action::kConvert, opcode, Type::kVoid);
  if (isBetween(opcode, Opcode::kLcmp, Opcode::kDcmpg)) {
    std::optional<Instruction> next = absorbable();
    if (!combines_ || !next || !comparesWithZero(next->opcode())) return operate(Action::kCompare, opcode, info.type);
    absorb(*next);
    return branch(*next, opcode);
  }
  if (info.isBranch() && info.fallsThrough()) return branch(instruction, Opcode::kNop);
  if (classfile::isReturn(opcode)) {
    fallsThrough_ = false;
    return emitReturn();
  }

  switch (opcode) {
    case Opcode::kAconstNull: return push(Location::ofConstant(Type::kReference, {}));
    case Opcode::kSipush: return push(Location::ofConstant(Type::kInt, instruction.constant()));
    case Opcode::kLconst0:
    case Opcode::kLconst1: return push(Location::ofConstant(Type::kLong, int64_t{instruction.constant()}));
    case Opcode::kFconst0:
    case Opcode::kFconst1:
    case Opcode::kFconst2: return push(Location::ofConstant(Type::kFloat, static_cast<float>(instruction.constant())));
    case Opcode::kDconst0:
    case Opcode::kDconst1:
      return push(Location::ofConstant(Type::kDouble, static_cast<double>(instruction.constant())));
    case Opcode::kLdc:
    case Opcode::kLdc2W: return loadConstant(instruction);
    case Opcode::kIinc: return increment(instruction);
    case Opcode::kGoto: return translateGoto(instruction);
    case Opcode::kTableswitch:
    case Opcode::kLookupswitch: return translateSwitch(instruction);
    case Opcode::kArraylength: return operate(Action::kArrayLength, Opcode::kNop, Type::kVoid);
    case Opcode::kMonitorenter: return operate(Action::kMonitorEnter, Opcode::kNop, Type::kVoid);
    case Opcode::kMonitorexit: return operate(Action::kMonitorExit, Opcode::kNop, Type::kVoid);
    case Opcode::kCheckcast:
    case Opcode::kInstanceof: return checkType(instruction);
    case Opcode::kMultianewarray: return newMultiArray(instruction);
    case Opcode::kAthrow: fallsThrough_ = false; return operate(Action::kThrow, Opcode::kNop, Type::kVoid);
    case Opcode::kNew:
      produce(Draft{.form = unresolved(Action::kNew, Type::kVoid, offsetof(ClassPayload, firstLength))},
              Type::kReference);
      break;
    case Opcode::kAnewarray:
      produce(
          Draft{.form = unresolved(Action::kNewArray, Type::kReference, offsetof(ClassPayload, detail)), .popCount = 1},
          Type::kReference);
      break;
    case Opcode::kNewarray:
      produce(Draft{.form = {.action = Action::kNewArray, .type = instruction.arrayType()}, .popCount = 1},
              Type::kReference);
      break;
    default:  // nop
      if (!folds_) operate(Action::kNothing, Opcode::kNop, Type::kVoid);
  }
}

}  // namespace tosca::interp
