#include "interp/handlers/generator.h"

namespace tosca::interp {

namespace {

constexpr x86::Gpq kSourceScratch[] = {x86::r10, x86::r11, x86::rdi};

Gp registerOf(Place place) {
  return isCache(place) ? kCache[distance(Place::kCache0, place)] : kPins[distance(Place::kPin0, place)];
}

}  // namespace

void HandlerGenerator::generate() {
  if (form_.action != Action::kCall) {  // which may have to start again, and so changes nothing until it is sure
    pushValues(0, form_.pushCount());
    popSources();
  }
  switch (form_.action) {
#define ACTION(name, mayStop) \
  case Action::k##name: emit##name(); break;
    TOSCA_ACTIONS(ACTION)
#undef ACTION
  }
  for (size_t i = 0; i < outOfLine_.size(); i++) {  // NOLINT(modernize-loop-convert): a body may add more
    OutOfLine path = std::move(outOfLine_[i]);
    as.bind(path.label);
    path.body();
  }
}

// ---- Operands ----

Mem HandlerGenerator::slot(uint32_t operand, const Gp& scratch) {
  auto at = static_cast<int32_t>(operand);
  form_.isWide ? as.movsxd(scratch.r64(), x86::dword_ptr(kPc, at)) : as.movsx(scratch.r64(), x86::word_ptr(kPc, at));
  return x86::qword_ptr(kFrame, scratch.r64());
}

Operand HandlerGenerator::locate(Place place, uint32_t operand, Type type, const Gp& scratch) {
  uint32_t bytes = sized(scratch, type).size();
  Mem inInstruction = x86::ptr(kPc, static_cast<int32_t>(operand), bytes);
  switch (place) {
    case Place::kSlot: return slot(operand, scratch).cloneResized(bytes);
    case Place::kWideConstant: return inInstruction;
    case Place::kConstant:
      if (bytes == 4) return inInstruction;
      as.mov(scratch.r32(), inInstruction.cloneResized(4));
      return sized(scratch, type);
    case Place::kZero: as.xor_(scratch.r32(), scratch.r32()); return sized(scratch, type);
    default: return sized(registerOf(place), type);
  }
}

Operand HandlerGenerator::source(int index, Type type) {
  if (loaded_[index].isValid()) return sized(loaded_[index], type);
  return locate(form_.sources[index], layout_.sources[index], type, kSourceScratch[index]);
}

Gp HandlerGenerator::sourceRegister(int index, Type type) {
  Operand value = source(index, type);
  if (value.isMem()) as.mov(sized(kSourceScratch[index], type), value.as<Mem>());
  loaded_[index] = value.isMem() ? sized(kSourceScratch[index], type) : value.as<Gp>();
  return loaded_[index];
}

void HandlerGenerator::pushValues(int from, int to) {
  for (int i = from; i < to; i++) {
    bool isZero = form_.pushes[i] == Place::kZero;
    as.emit(x86::Inst::kIdPush,
            isZero ? Operand(Imm(0)) : locate(form_.pushes[i], layout_.pushes[i], Type::kLong, rax));
  }
}

void HandlerGenerator::popSources() {
  for (int i = Form::kMostSources - 1; i >= 0; i--) {
    if (form_.sources[i] != Place::kStack) continue;
    loaded_[i] = kSourceScratch[i];
    form_.keepsSource ? as.mov(loaded_[i], x86::qword_ptr(rsp)) : as.pop(loaded_[i]);
  }
}

Gp HandlerGenerator::resultRegister() const {
  return isCache(form_.result) || isPin(form_.result) ? registerOf(form_.result) : Gp(rax);
}

// A slot is always written whole, so that whatever reads it next, at either width, can take it from the store buffer.
void HandlerGenerator::finish(const Gp& value) {
  Place place = form_.result;
  if (isCache(place) || isPin(place)) as.move(registerOf(place), value.r64());
  if (place == Place::kStack) as.push(value.r64());
  if (place == Place::kSlot || isPin(place)) as.mov(slot(layout_.result, rcx), value.r64());
  if (place == Place::kJumpIfZero || place == Place::kJumpUnlessZero) {
    as.test(value.r64(), value.r64());
    as.j(place == Place::kJumpIfZero ? CondCode::kZ : CondCode::kNZ,
         outOfLine([this] { jumpTo(x86::dword_ptr(kPc, layout_.result)); }));
  }
  finish();
}

void HandlerGenerator::jumpTo(const Mem& target) {
  as.mov(kPc.r32(), target);
  dispatch(as);
}

// ---- Slow paths ----

Label HandlerGenerator::outOfLine(std::function<void()> body) {
  outOfLine_.push_back({as.newLabel(), std::move(body)});
  return outOfLine_.back().label;
}

void HandlerGenerator::stopAt(Stop progress, const void* function, std::initializer_list<Operand> arguments) {
  const x86::Gpq* target = kStopArguments;
  for (const Operand& argument : arguments) {
    bool isNarrow = !argument.isImm() && argument.size() == 4;
    as.move(isNarrow ? Gp(target->r32()) : Gp(*target), argument);
    target++;
  }
  as.mov(rax, Imm(function));
  as.callAddress(transitions().stop(progress));
}

// With its arguments in place, which overwrites kPc: the caller has put that in rbx.
void HandlerGenerator::callLeaf(const void* function) {
  as.mov(rax, rsp);
  as.and_(rsp, -16);
  as.push(rax);
  as.push(rax);
  as.callFunction(function);
  as.pop(rsp);
  as.mov(kPc, x86::rbx);
}

// Uses rcx. The first class seen is counted here, and any other out of line.
void HandlerGenerator::recordType(const Gp& type) {
  if (!form_.isProfiled) return;
  Label done = as.newLabel();
  as.mov(x86::ecx, x86::dword_ptr(kPc, layout_.profile));
  as.cmp(MEMBER(rcx, TypeProfile, classes[0]), type.r32());
  as.jne(outOfLine([=, this] {
    as.move(x86::eax, type.r32());
    as.callAddress(transitions().recordType);
    as.jmp(done);
  }));
  as.inc(MEMBER(rcx, TypeProfile, counts[0]));
  as.bind(done);
}

}  // namespace tosca::interp
