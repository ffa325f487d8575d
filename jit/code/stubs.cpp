#include "jit/code/stubs.h"

#include "interp/shared/stubs/stubs.h"
#include "interp/shared/templates/calls.h"
#include "interp/shared/templates/intrinsics.h"
#include "interp/shared/templates/objects.h"
#include "jit/code/deoptimization.h"
#include "jit/code/patching.h"
#include "jit/code/recompilation.h"
#include "jit/code/registers.h"
#include "jit/code/runtime_calls.h"
#include "jit/support/work_arena.h"
#include "runtime/continuations/switching.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/library/core.h"
#include "runtime/linking/resolution.h"
#include "runtime/memory/allocation.h"
#include "runtime/objects/known.h"
#include "runtime/operations/operations.h"
#include "runtime/spaces/code_space.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/safepoint.h"

namespace tosca::jit {

using namespace interp;

// The allocator's numbers and the templates' names must mean the same registers.
static_assert(std::ranges::equal(kArgumentOrder, kArguments, {}, {}, &x86::Gpq::id));
static_assert(kCallee.id() == kRax && kResult.id() == kRax && kFrame.id() == kRbp && kThread.id() == kR15);
static_assert(kSavedRegisters == kRegisterCount);

namespace {

// Makes a frame with all the registers, where CompiledFrame and the collector look for them.
void saveRegisters(MacroAssembler& as) {
  as.push(kFrame);
  as.mov(kFrame, x86::rsp);
  as.sub(x86::rsp, kSavedRegisterBytes);
  forEachBit(kIntegerRegisters, [&](int reg) { as.mov(x86::ptr(kFrame, offsetOfSavedRegister(reg)), x86::gpq(reg)); });
  forEachBit(kVectorRegisters,
             [&](int reg) { as.movsd(x86::ptr(kFrame, offsetOfSavedRegister(reg)), x86::xmm(reg - kFirstVector)); });
}

void restoreRegisters(MacroAssembler& as) {
  forEachBit(kIntegerRegisters, [&](int reg) { as.mov(x86::gpq(reg), x86::ptr(kFrame, offsetOfSavedRegister(reg))); });
  forEachBit(kVectorRegisters,
             [&](int reg) { as.movsd(x86::xmm(reg - kFirstVector), x86::ptr(kFrame, offsetOfSavedRegister(reg))); });
  as.leave();
}

template <typename Function>
uintptr_t generateSlowPath(const char* name, Function* function) {
  return generateStub(name, [&](MacroAssembler& as) {
    saveRegisters(as);
    as.mov(kArguments[1], MEMBER(kThread, Thread, slowPathValues[0]));
    as.mov(kArguments[2], MEMBER(kThread, Thread, slowPathValues[1]));
    as.mov(x86::rax, Imm(reinterpret_cast<const void*>(function)));
    as.callAddress(stubs().callRuntime);
    as.mov(MEMBER(kThread, Thread, slowPathValues[0]), x86::rax);
    restoreRegisters(as);
    as.ret();
  });
}

void generateDeoptimize(MacroAssembler& as) {
  saveRegisters(as);
  as.mov(MEMBER(kThread, Thread, exitFrame), kFrame);
  as.mov(kArguments[0], kThread);
  as.callFunction(reinterpret_cast<const void*>(deoptimizeAtPoint));
  as.jumpAddress(stubs().resume);
}

// Runs in the callee's place when the itable lacks the method: selects it, and goes on to its entry. Nothing may
// collect while no frame owns the arguments, unless it is to throw.
void generateSelect(MacroAssembler& as) {
  constexpr x86::Gpq kReceiverClass = x86::rbx;  // C keeps these two
  constexpr x86::Gpq kResolved = x86::r12;
  Label failed = as.newLabel();
  saveRegisters(as);
  as.mov(kReceiverClass.r32(), templates::classField(kArguments[0]));
  as.mov(kResolved, x86::gpq(kTargetRegister));
  as.mov(kArguments[0], kReceiverClass);
  as.mov(kArguments[1], kResolved);
  as.callFunction(reinterpret_cast<const void*>(peekSelection));
  as.test(x86::rax, x86::rax);
  as.jz(failed);
  as.mov(x86::ptr(kFrame, offsetOfSavedRegister(kRax)), x86::rax);
  restoreRegisters(as);
  as.jmp(MEMBER(kCallee, Method, state.compiledEntry));
  as.bind(failed);
  as.mov(kArguments[1], kReceiverClass);
  as.mov(kArguments[2], kResolved);
  as.mov(x86::rax, Imm(reinterpret_cast<const void*>(selectMethod)));
  as.callAddress(stubs().callRuntime);
}

// Object.hashCode() is native, so a virtual call would otherwise go through the interpreter.
void generateHashCode(MacroAssembler& as, const Intrinsic& intrinsic) {
  Label hasNone = as.newLabel();
  const Gp arguments[] = {kArguments[0]};
  templates::integerIntrinsic(as, intrinsic, kResult, arguments, hasNone);
  as.ret();
  as.bind(hasNone);
  as.push(kFrame);
  as.mov(kFrame, x86::rsp);
  as.callFunction(reinterpret_cast<const void*>(identityHashOf));
  as.pop(kFrame);
  as.ret();
}

void pollOrDeoptimize(Thread* thread) {
  answerPoll(thread);
  deoptimizeNowAndThen(thread);
}

// The caller of its stub is the code that polls.
void pollAndCheckCountdown(Thread* thread) {
  checkCountdown(thread, *static_cast<CompiledCode*>(codeAt(thread->exitFrame->caller->callerPc)));
  pollOrDeoptimize(thread);
}

// Entered by a call that was written at the return address, so it first steps back over that.
void generateDeoptimizeOnReturn(MacroAssembler& as) {
  as.sub(x86::qword_ptr(x86::rsp), kCallBytes);
  generateDeoptimize(as);
}

// A caller reads nothing of a Method but its compiled entry, so one word can stand in for one.
void generateSearchItable(MacroAssembler& as, const uintptr_t* standIn) {
  static_assert(offsetof(Method, state.compiledEntry) == 0);
  Label missing = as.newLabel();
  templates::lookUpInterface(as, kCallee, x86::gpq(kClassRegister), x86::gpq(kTargetRegister), missing, x86::rbx);
  as.ret();
  as.bind(missing);
  as.mov(kCallee.r32(), lowAddress(standIn));
  as.ret();
}

CompilerStubs generate() {
  Method* hashCode = knownMethod(library::Object::hashCode);
  auto emitHashCode = [&](MacroAssembler& as) { generateHashCode(as, *intrinsicOf(hashCode)); };
  hashCode->state.compiledEntry = reinterpret_cast<const void*>(generateStub("identity hash", emitHashCode));

  auto* standIn = reinterpret_cast<uintptr_t*>(allocateLastingCode(CodeRegion::kThreaded, sizeof(uintptr_t)));
  *standIn = generateStub("select an interface method", &generateSelect);
  auto emitSearch = [&](MacroAssembler& as) { generateSearchItable(as, standIn); };

  return {.slowPaths = {generateSlowPath("allocate an instance", allocateInstance),
                        generateSlowPath("allocate an array", operations::newArray),
                        generateSlowPath("allocate an instance late", allocateInstanceOrRetry),
                        generateSlowPath("allocate an array late", allocateArrayOrRetry),
                        generateSlowPath("lock", enterMonitorOrUnmount), generateSlowPath("unlock", exitMonitor),
                        generateSlowPath("poll", pollOrDeoptimize),
                        generateSlowPath("poll and count", pollAndCheckCountdown),
                        generateSlowPath("close the reserved zone", closeReservedZone)},
          .deoptimize = generateStub("deoptimise", &generateDeoptimize),
          .deoptimizeOnReturn = generateStub("deoptimise on return", &generateDeoptimizeOnReturn),
          .searchItable = generateStub("search an itable", emitSearch)};
}

}  // namespace

const CompilerStubs& compilerStubs() {
  static const CompilerStubs generated = generate();
  return generated;
}

}  // namespace tosca::jit
