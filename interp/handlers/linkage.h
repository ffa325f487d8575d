// How threaded code goes from one instruction to the next, into a method, and back.
#pragma once

#include "interp/stubs.h"
#include "interp/templates/macro_assembler.h"
#include "interp/threaded/form.h"

namespace tosca::interp {

// Registers with no role of their own.
using x86::eax, x86::ecx, x86::edx, x86::rax, x86::rbx, x86::rcx, x86::rdi, x86::rdx, x86::rsi, x86::rsp;
using x86::xmm0, x86::xmm1;

// The method being entered.
constexpr x86::Gpq kMethod = x86::rdi;
// A returning method's result, in either machine.
constexpr x86::Gpq kReturned = kCache[0];

// Runs the instruction `distance` bytes after kPc.
void dispatch(MacroAssembler& as, int32_t distance = 0);

// The arguments are pushed, the first is in pin 0, and kPc is where to return to.
void enterMethod(MacroAssembler& as);
// The same, once the link is pushed and rsp is at it.
void enterBody(MacroAssembler& as);

// Pops the frame and `argumentCount` arguments (an immediate, or a 64-bit register other than rax), and goes on in the
// caller.
void returnToCaller(MacroAssembler& as, const Operand& argumentCount, bool hasResult);
// Puts kReturned where the code after a call, at kPc, expects it.
void deliverResult(MacroAssembler& as, bool hasResult);

// Calls the function in rax with the Thread as its first argument, from the link at kFrame.
void callFromLink(MacroAssembler& as);

// Has C++ throw, in the link's caller. Its arguments after the Thread are in place.
template <typename Function>
void throwFromLink(MacroAssembler& as, Function* thrower) {
  as.mov(rax, Imm(thrower));
  callFromLink(as);
  as.jumpAddress(stubs().unwind);
}

// A member of the CallTrailer that ends `end` bytes after kPc.
#define TRAILER(member, end) \
  MEMBER(kPc, CallTrailer, member).cloneAdjusted((end) - static_cast<int64_t>(sizeof(CallTrailer)))

// The arguments, after the Thread, of C++ that a handler calls.
constexpr x86::Gpq kStopArguments[] = {x86::rdx, x86::rcx, x86::rbx};

}  // namespace tosca::interp
