// The machine code between Java and C functions (runtime/foreign/).
#include <algorithm>
#include <cerrno>
#include <optional>

#include "interp/adapters/adapters.h"
#include "interp/adapters/call_of_c.h"
#include "interp/handlers/linkage.h"
#include "interp/shared/stubs/serialization.h"
#include "interp/shared/templates/calls.h"
#include "interp/threaded/transitions.h"
#include "runtime/foreign/stubs.h"
#include "runtime/objects/method.h"
#include "runtime/threads/thread.h"

namespace tosca::interp {

namespace {

using foreign::Registers;
using foreign::Signature;
using Kind = foreign::Place::Kind;

constexpr x86::Gpq kUpcall = x86::r10;  // C passes nothing in it

bool isRegister(foreign::Place place) { return place.kind == Kind::kInteger || place.kind == Kind::kVector; }

x86::Reg registerOf(foreign::Place place) {
  return place.kind == Kind::kVector ? x86::Reg(x86::xmm(place.index)) : x86::gpq(place.index);
}

// ---- Downcalls ----

// It is called like compiled code. Every argument goes to memory first, so no move can overwrite another's source, and
// all survive the change of the thread's state.
//
//   high   | link | a slot for each argument that is not C's to find on the stack | C's stack arguments |   low
//
// An array may be among them only if the call is critical, and then nothing collects. So the frame has no roots.
class DowncallStub : CallOfC {
 public:
  DowncallStub(MacroAssembler& as, const Signature& signature) : CallOfC(as), signature_(signature) {
    for (const foreign::Place place : signature.arguments) {
      if (place.kind == Kind::kOffset) {
        slots_.push_back(slots_.back());
        continue;
      }
      if (place.kind != Kind::kStack) ownBytes_ += kSlotBytes;
      if (place.kind == Kind::kStack) passedBytes_ = std::max(passedBytes_, place.index + kSlotBytes);
      slots_.push_back(place.kind == Kind::kStack ? x86::qword_ptr(rsp, place.index)
                                                  : x86::qword_ptr(kFrame, -ownBytes_));
    }
  }

  void generate(Type result) {
    const int32_t frameBytes = alignedFrame(ownBytes_ + passedBytes_);
    pushLink(as_);
    templates::probeStack(as_, frameBytes);
    as_.sub(rsp, frameBytes);
    as_.mov(MEMBER(kThread, Thread, exitFrame), kFrame);
    storeArguments();
    if (!signature_.isCritical) changeState(true);
    for (size_t i = 0; i < slots_.size(); i++) {
      if (isRegister(signature_.arguments[i])) as_.move(registerOf(signature_.arguments[i]), slots_[i]);
    }
    as_.call(*slotOf(Kind::kFunction));

    keepResults(result);
    if (const std::optional<Mem> buffer = slotOf(Kind::kErrorBuffer)) saveErrorNumber(*buffer);
    if (!signature_.isCritical) {
      restoreFloatMode();
      changeState(false);
      unwindIfThrown(as_);  // the function may have used JNI
    }
    as_.mov(kResult, kKeptResult);
    as_.leave();
    as_.ret();
    emitOutOfLine();
  }

 private:
  std::optional<Mem> slotOf(Kind kind) const {
    const auto found = std::ranges::find(signature_.arguments, kind, &foreign::Place::kind);
    if (found == signature_.arguments.end()) return std::nullopt;
    return slots_[found - signature_.arguments.begin()];
  }

  // The C library is loaded at start-up, so its errno is equally far from each thread's pointer.
  void saveErrorNumber(const Mem& buffer) {
    Mem errorNumber =
        x86::dword_ptr_abs(reinterpret_cast<char*>(&errno) - static_cast<char*>(__builtin_thread_pointer()));
    errorNumber.setSegment(x86::fs);
    as_.mov(ecx, errorNumber);
    as_.mov(kSpare, buffer);
    as_.mov(x86::dword_ptr(kSpare), ecx);
  }

  void storeArguments() {
    for (size_t i = 0; i < slots_.size(); i++) {
      const Gp value = i < kArgumentRegisters ? kArguments[i] : kSpare;
      if (value == kSpare) as_.mov(value, MEMBER(kThread, Thread, extraArguments[0]).cloneAdjusted(i * sizeof(Value)));
      as_.emit(signature_.arguments[i].kind == Kind::kOffset ? x86::Inst::kIdAdd : x86::Inst::kIdMov, slots_[i], value);
    }
  }

  void keepResults(Type result) {
    if (signature_.hasResultBuffer()) as_.mov(kSpare, *slotOf(Kind::kResultBuffer));
    for (const foreign::Place place : signature_.results) {
      const x86::Reg value = registerOf(place);
      if (signature_.hasResultBuffer()) {
        as_.emit(value.isXmm() ? x86::Inst::kIdMovq : x86::Inst::kIdMov, x86::qword_ptr(kSpare, place.offsetInBuffer),
                 value);
      } else {
        // An int or a float must have a zero upper half, and C promises none.
        as_.move(sized(kKeptResult, result), value.isXmm() ? value : x86::Reg(sized(value.as<Gp>(), result)));
      }
    }
  }

  const Signature& signature_;
  std::vector<Mem> slots_;  // of each argument
  int32_t ownBytes_ = 0;
  int32_t passedBytes_ = 0;
};

void bindDowncall(Method* method, const Signature& signature) {
  method->state.compiledEntry =
      reinterpret_cast<void*>(generateStub("downcall " + signature.descriptor, [&](MacroAssembler& as) {
        DowncallStub(as, signature).generate(method->returnType);
      }));
  method->state.threadedEntry = transitions().callCompiled;
}

// ---- Upcalls ----

// A C function of any signature, given kUpcall. C++ sorts out the registers.
void generateUpcall(MacroAssembler& as) {
  auto integer = [](const Gp& reg) {
    return MEMBER(rsp, Registers, integers[0]).cloneAdjusted(reg.id() * sizeof(uint64_t));
  };
  auto vector = [](uint32_t id) { return MEMBER(rsp, Registers, vectors[0]).cloneAdjusted(id * sizeof(uint64_t)); };
  pushLink(as);
  as.sub(rsp, CallOfC::alignedFrame(sizeof(Registers)));
  for (const Gp& argument : kArguments) as.mov(integer(argument), argument);
  for (uint32_t id = 0; id < std::extent_v<decltype(Registers::vectors)>; id++) as.movq(vector(id), x86::xmm(id));
  as.lea(CallOfC::kSpare, x86::ptr(kFrame, sizeof(FrameLink)));
  as.mov(MEMBER(rsp, Registers, stackArguments), CallOfC::kSpare);
  as.mov(kArguments[0], kUpcall);
  as.mov(kArguments[1], rsp);
  as.callFunction(reinterpret_cast<void*>(foreign::runUpcall));
  for (const Gp& result : {rax, rdx}) as.mov(result, integer(result));
  for (const uint32_t id : {0, 1}) as.movq(x86::xmm(id), vector(id));
  as.leave();
  as.ret();
}

void writeUpcallEntry(char* memory, const foreign::Upcall* upcall) {
  static const uintptr_t shared = generateStub("upcall", &generateUpcall);
  MacroAssembler as;
  as.mov(kUpcall, Imm(upcall));
  as.jumpAddress(shared);
  assert(as.offset() <= foreign::kUpcallEntryBytes);
  as.finish(memory);
  prepareToRun(lowAddress(memory), lowAddress(memory) + foreign::kUpcallEntryBytes);
}

}  // namespace

void offerForeignStubs() { foreign::generator = {bindDowncall, writeUpcallEntry}; }

}  // namespace tosca::interp
