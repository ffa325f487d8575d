#include "jit/code/stubs.h"

#include "interp/stubs.h"
#include "interp/templates/calls.h"
#include "interp/templates/intrinsics.h"
#include "interp/templates/objects.h"
#include "jit/backend/plan.h"
#include "jit/code/deoptimization.h"
#include "jit/code/runtime_calls.h"
#include "runtime/base/fatal.h"
#include "runtime/linking/exceptions.h"
#include "runtime/linking/operations.h"
#include "runtime/linking/resolution.h"
#include "runtime/memory/allocation.h"
#include "runtime/objects/known.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/safepoint.h"

namespace tosca::jit {

using namespace interp;

namespace {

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
    as.mov(kArguments[1], MEMBER(kThread, Thread, extraArguments[0]));
    as.mov(kArguments[2], MEMBER(kThread, Thread, extraArguments[1]));
    as.mov(x86::rax, Imm(reinterpret_cast<const void*>(function)));
    as.callAddress(stubs().callRuntime);
    as.mov(MEMBER(kThread, Thread, extraArguments[0]), x86::rax);
    restoreRegisters(as);
    as.ret();
  });
}

void generateDeoptimize(MacroAssembler& as) {
  saveRegisters(as);
  as.mov(MEMBER(kThread, Thread, exitFrame), kFrame);
  as.mov(kArguments[0], kThread);
  as.callFunction(reinterpret_cast<const void*>(deoptimizeAtSite));
  as.jumpAddress(stubs().resume);
}

// Nothing may collect while no frame owns the arguments, unless it is to throw.
void generateSelect(MacroAssembler& as) {
  Label failed = as.newLabel();
  saveRegisters(as);
  as.mov(x86::ebx, templates::classField(kArguments[0]));
  as.mov(x86::r12, x86::r10);
  as.mov(kArguments[0], x86::rbx);
  as.mov(kArguments[1], x86::r12);
  as.callFunction(reinterpret_cast<const void*>(peekSelection));
  as.test(x86::rax, x86::rax);
  as.jz(failed);
  as.mov(x86::ptr(kFrame, offsetOfSavedRegister(kRax)), x86::rax);
  restoreRegisters(as);
  as.jmp(MEMBER(kCallee, Method, compiledEntry));
  as.bind(failed);
  as.mov(kArguments[1], x86::rbx);
  as.mov(kArguments[2], x86::r12);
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

CompilerStubs generate() {
  CompilerStubs generated{.slowPaths =
                              {
                                  generateSlowPath("allocate an instance", allocateInstance),
                                  generateSlowPath("allocate an array", operations::newArray),
                                  generateSlowPath("lock", enterMonitor),
                                  generateSlowPath("unlock", exitMonitor),
                                  generateSlowPath("poll", pollOrDeoptimize),
                                  generateSlowPath("close the reserved zone", closeReservedZone),
                              },
                          .deoptimize = generateStub("deoptimise", &generateDeoptimize),
                          .deoptimizeOnReturn = generateStub("deoptimise on return",
                                                             [](MacroAssembler& as) {
                                                               as.sub(x86::qword_ptr(x86::rsp), kCallBytes);
                                                               generateDeoptimize(as);
                                                             }),
                          .searchItable = 0};
  char* method = allocateCode(CodeRegion::kThreaded, sizeof(uintptr_t));
  if (method == nullptr) fatal("no room for the compiler's stubs");
  static_assert(offsetof(Method, compiledEntry) == 0);
  *reinterpret_cast<uintptr_t*>(method) = generateStub("select an interface method", &generateSelect);
  generated.searchItable = generateStub("search an itable", [&](MacroAssembler& as) {
    Label missing = as.newLabel();
    templates::lookUpInterface(as, kCallee, x86::gpq(kClassRegister), x86::r10, missing, x86::rbx);
    as.ret();
    as.bind(missing);
    as.mov(kCallee.r32(), lowAddress(method));
    as.ret();
  });
  Method* hashCode = core.object->findDeclaredMethod("hashCode");
  auto emitHashCode = [&](MacroAssembler& as) { generateHashCode(as, *intrinsicOf(hashCode)); };
  hashCode->compiledEntry = reinterpret_cast<const void*>(generateStub("identity hash", emitHashCode));
  return generated;
}

}  // namespace

const CompilerStubs& compilerStubs() {
  static const CompilerStubs generated = generate();
  return generated;
}

}  // namespace tosca::jit
