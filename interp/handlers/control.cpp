// Handlers that jump, and those that start and end a method.
#include "interp/handlers/generator.h"
#include "interp/hot_code.h"
#include "interp/templates/arithmetic.h"
#include "interp/templates/calls.h"
#include "interp/templates/objects.h"
#include "interp/watcher.h"
#include "runtime/linking/exceptions.h"
#include "runtime/linking/operations.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/safepoint.h"

namespace tosca::interp {

namespace {

void raise(Thread* thread, Object* exception) { thread->pendingException = exception; }

void exitFrameMonitors(Thread* thread, uint32_t expected) {
  FrameLink* frame = thread->exitFrame->caller;
  uint32_t held = countFrameLocks(thread, frame);
  releaseFrameLocks(thread, frame, 0);
  if (held != expected) throwNew(thread, "java/lang/IllegalMonitorStateException");
}

}  // namespace

void HandlerGenerator::takeBranch() {
  Label jump = as.newLabel();
  if (form_.isProfiled) {
    as.mov(ecx, x86::dword_ptr(kPc, layout_.profile));
    as.inc(MEMBER(rcx, BranchProfile, taken));
  }
  if (form_.isBackward && form_.isProfiled) {
    as.test(MEMBER(rcx, BranchProfile, taken), kBackEdgesPerNotification - 1);
    as.jz(outOfLine([=, this] {
      stop(Stop::kDuring, reportHotLoop);
      as.test(rax, rax);
      as.jz(jump);
      as.jumpAddress(transitions().replaceOnStack);
    }));
  }
  if (form_.isBackward) {
    templates::poll(as, outOfLine([=, this] {
                      stop(Stop::kDuring, answerPoll);
                      as.jmp(jump);
                    }));
  }
  as.bind(jump);
  jumpTo(PAYLOAD(BranchPayload, target));
}

void HandlerGenerator::emitBranch() {
  Type type = form_.type;
  auto condition = static_cast<CondCode>(form_.condition);
  if (form_.increments) {
    Mem variable = slot(layout_.sources[0], rcx);
    if (form_.sources[0] == Place::kSlot) as.mov(loaded_[0] = edx, variable.cloneResized(4));
    as.add(sourceRegister(0, type), PAYLOAD(BranchPayload, increment));
    as.mov(variable, sourceRegister(0, type).r64());
  }
  if (isFloating(type)) {
    floatSource(0, type, x86::xmm0, false);
    condition = templates::compare(as, form_.opcode, x86::xmm0, floatSource(1, type, x86::xmm1, false), condition);
  } else if (form_.sources[1] == Place::kZero) {
    Operand value = source(0, type);
    value.isReg() ? as.test(value.as<Gp>(), value.as<Gp>()) : as.cmp(value.as<Mem>(), 0);
  } else {
    Gp left = sourceRegister(0, type);
    condition = templates::compare(as, classfile::Opcode::kLcmp, left, source(1, type), condition);
  }

  auto fallThrough = [this] {
    if (form_.isProfiled) {
      as.mov(ecx, x86::dword_ptr(kPc, layout_.profile));
      as.inc(MEMBER(rcx, BranchProfile, notTaken));
    }
    finish();
  };
  // The likelier way goes straight on.
  Label other = as.newLabel();
  as.short_().j(form_.isBackward ? x86::negateCond(condition) : condition, other);
  form_.isBackward ? takeBranch() : fallThrough();
  as.bind(other);
  form_.isBackward ? fallThrough() : takeBranch();
}

void HandlerGenerator::emitGoto() { takeBranch(); }

void HandlerGenerator::takeCase(const Gp& index, int entryShift, int32_t targetOffset) {
  if (form_.isProfiled) {
    as.mov(ecx, x86::dword_ptr(kPc, layout_.profile));
    as.inc(x86::dword_ptr(rcx, index, 2));
  }
  jumpTo(x86::dword_ptr(kPc, index, entryShift,
                        layout_.payload + static_cast<int32_t>(sizeof(SwitchPayload)) + targetOffset));
}

void HandlerGenerator::emitTableSwitch() {
  as.move(eax, source(0, Type::kInt));
  as.sub(eax, PAYLOAD(SwitchPayload, lowest));
  as.cmp(eax, PAYLOAD(SwitchPayload, count));
  as.cmovae(eax, PAYLOAD(SwitchPayload, count));
  takeCase(rax, 2, 0);
}

// A binary search whose only branch depends on the number of cases, not on the key.
void HandlerGenerator::emitLookupSwitch() {
  Gp key = sourceRegister(0, Type::kInt);
  auto keyAt = [&](const Gp& index) {
    return x86::dword_ptr(kPc, index, 3, layout_.payload + static_cast<int32_t>(sizeof(SwitchPayload)));
  };
  const Gp base = rax;
  const Gp remaining = ecx;
  const Gp half = edx;
  const Gp middle = rbx;
  Label halve = as.newLabel();
  as.xor_(base.r32(), base.r32());
  as.mov(remaining, PAYLOAD(SwitchPayload, count));
  as.bind(halve);
  as.mov(half, remaining);
  as.shr(half, 1);
  as.lea(middle.r32(), x86::ptr(base, half.r64()));
  as.sub(remaining, half);
  as.cmp(key, keyAt(middle));
  as.cmovge(base.r32(), middle.r32());
  as.cmp(remaining, 1);
  as.ja(halve);
  as.cmp(key, keyAt(base));
  as.cmovne(base.r32(), PAYLOAD(SwitchPayload, count));
  takeCase(base, 3, sizeof(int32_t));
}

void HandlerGenerator::emitReturn() {
  bool hasResult = form_.sources[0] != Place::kNone;
  if (form_.type != Type::kVoid) {
    templates::narrow(as, form_.type, kReturned, sourceRegister(0, Type::kInt));
  } else if (hasResult) {
    as.move(kReturned, source(0, Type::kLong));
  }
  if (form_.payloadBytes != 0) as.mov(ecx, payload());
  returnToCaller(as, form_.payloadBytes != 0 ? Operand(rcx) : Operand(Imm(form_.valueCount)), hasResult);
}

void HandlerGenerator::emitThrow() {
  Gp exception = sourceRegister(0);
  as.test(templates::classField(exception), eax);
  stop(Stop::kThrowing, raise, {exception});
}

// The payload is how far the frame may reach, and how much of that to take now.
void HandlerGenerator::emitProbeStack() {
  Label nextPage = as.newLabel();
  as.mov(ecx, payload());
  as.bind(nextPage);
  templates::probeStack(as, kLargestUnprobedFrameBytes);
  as.sub(rsp, kLargestUnprobedFrameBytes);
  as.sub(ecx, kLargestUnprobedFrameBytes);
  as.jg(nextPage);
  as.mov(ecx, payload(sizeof(uint32_t)));
  as.mov(rsp, kFrame);
  as.sub(rsp, rcx);
  finish();
}

void HandlerGenerator::emitCountCall() {
  Label done = as.newLabel();
  as.mov(ecx, x86::dword_ptr(kPc, layout_.profile));
  as.mov(eax, MEMBER(rcx, Profile, calls));
  as.inc(eax);
  as.mov(MEMBER(rcx, Profile, calls), eax);
  as.cmp(eax, MEMBER(rcx, Profile, notifyAtCalls));
  as.jae(outOfLine([=, this] {
    stop(Stop::kDuring, reportHotMethod);
    as.test(rax, rax);
    as.jz(done);
    as.mov(kMethod, rax);  // nothing has happened yet, so the call can start again, in compiled code
    as.mov(rsp, kFrame);
    enterBody(as);
  }));
  as.bind(done);
  finish();
}

void HandlerGenerator::emitLoadPins() {
  for (int i = 0; i < 2 && form_.sources[i] != Place::kNone; i++) as.move(kPins[i + 1], source(i, Type::kLong));
  finish();
}

void HandlerGenerator::emitPoll() {
  templates::poll(as, outOfLine([this] {
                    stop(Stop::kDuring, answerPoll);
                    finish();
                  }));
  finish();
}

void HandlerGenerator::emitProbe() {
  stop(Stop::kBefore, reportStep);
  finish();
}

// Releases a synchronized method's monitor, and makes sure that the frame holds no other.
void HandlerGenerator::emitExitMonitors() {
  Label slow = outOfLine([this] {
    stop(Stop::kDuring, exitFrameMonitors, {Imm(form_.isSynchronized ? 1 : 0)});
    finish();
  });
  // Records below this frame's belong to frames higher up; any other is left to C++.
  auto recordAt = [](int fromTop) { return -static_cast<int64_t>(sizeof(LockRecord)) * fromTop; };
  auto checkOutside = [&](int fromTop) {
    Label outside = as.newLabel();
    as.cmp(MEMBER(rcx, LockRecord, object).cloneAdjusted(recordAt(fromTop)), 0);
    as.short_().je(outside);
    as.cmp(MEMBER(rcx, LockRecord, frame).cloneAdjusted(recordAt(fromTop)), rax);
    as.jbe(slow);
    as.bind(outside);
  };
  as.mov(rcx, MEMBER(kThread, Thread, lockTop));
  as.lea(rax, x86::ptr(kFrame, LockRecord::kRecursive));
  if (form_.isSynchronized) {
    as.mov(rdx, MEMBER(rcx, LockRecord, frame).cloneAdjusted(recordAt(1)));
    as.or_(rdx, LockRecord::kRecursive);
    as.cmp(rdx, rax);
    as.jne(slow);
    checkOutside(2);
    as.mov(rbx, MEMBER(rcx, LockRecord, object).cloneAdjusted(recordAt(1)));
    templates::unlock(as, rbx, slow, rcx);
  } else {
    checkOutside(1);
  }
  finish();
}

void HandlerGenerator::emitCheckReservedZone() {
  templates::checkReservedZone(as, outOfLine([this] { stop(Stop::kThrowing, closeReservedZone); }));
  finish();
}

void HandlerGenerator::emitRegisterFinalizer() {
  Gp object = sourceRegister(0);
  as.mov(eax, templates::classField(object));
  as.cmp(MEMBER(rax, Class, hasFinalizer), 0);
  as.jne(outOfLine([=, this] {
    stop(Stop::kDuring, operations::registerFinalizer, {object});
    finish();
  }));
  finish();
}

}  // namespace tosca::interp
