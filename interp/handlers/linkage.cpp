#include "interp/handlers/linkage.h"

#include "interp/templates/calls.h"
#include "interp/threaded/method_state.h"
#include "runtime/threads/thread.h"

namespace tosca::interp {

// Each handler has its own copy of the jump, which gives the branch predictor something to go on.
void dispatch(MacroAssembler& as, int32_t distance) {
  as.mov(eax, x86::dword_ptr(kPc, distance));
  if (distance != 0) as.add(kPc.r32(), distance);
  as.jmp(rax);
}

void enterMethod(MacroAssembler& as) {
  as.push(kPc);
  as.push(kFrame);
  as.mov(kFrame, rsp);
  templates::probeStack(as, kProbedFrameBytes);
  enterBody(as);
}

void enterBody(MacroAssembler& as) {
  as.mov(kPc.r32(), MEMBER(kMethod, Method, threadedEntry));
  as.sub(rsp, x86::qword_ptr(kPc, -static_cast<int32_t>(sizeof(EntryHeader))));
  dispatch(as);
}

void returnToCaller(MacroAssembler& as, const Operand& argumentCount, bool hasResult) {
  constexpr int32_t kLinkBytes = sizeof(FrameLink);
  as.mov(kPc.r32(), x86::dword_ptr(kFrame, offsetof(FrameLink, callerPc)));
  as.mov(rax, kFrame);
  as.mov(kFrame, MEMBER(rax, FrameLink, caller));
  if (!machine.hasRegisters) {
    as.lea(rsp, argumentCount.isImm()
                    ? x86::ptr(rax, kLinkBytes + kSlotBytes * argumentCount.as<Imm>().valueAs<int32_t>())
                    : x86::ptr(rax, argumentCount.as<Gp>(), 3, kLinkBytes));
  }
  deliverResult(as, hasResult);
  if (machine.pins) {
    as.movsx(rax, TRAILER(firstLocal, 0));
    as.mov(kPins[0], x86::qword_ptr(kFrame, rax));
  }
  dispatch(as);
}

void deliverResult(MacroAssembler& as, bool hasResult) {
  if (!machine.hasRegisters) {
    if (hasResult && machine.cacheSize == 0) as.push(kReturned);
    return;
  }
  as.movsxd(rax, TRAILER(frameBottom, 0));
  as.lea(rsp, x86::ptr(kFrame, rax));
  if (hasResult) {
    as.movsxd(rax, TRAILER(resultSlot, 0));
    as.mov(x86::qword_ptr(kFrame, rax), kReturned);
  }
}

void callFromLink(MacroAssembler& as) {
  as.mov(MEMBER(kThread, Thread, exitFrame), kFrame);
  as.and_(rsp, -16);
  as.mov(rdi, kThread);
  as.call(rax);
}

}  // namespace tosca::interp
