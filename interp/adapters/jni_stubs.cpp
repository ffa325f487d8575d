// A short cut from compiled code to a JNI function. The usual way leads through an adapter, the native method's
// threaded code and natives/native_call.cpp. This stub does the same work in a line, and leaves the same three frames,
// so nothing that walks a stack can tell the difference. Methods with alike arguments and results share one.
//
//   high | link | arguments | link | link | SavedRegisters | JniCall | C's stack arguments | low
//          the adapter's      the method's, and that of its call of the runtime
#include <map>

#include "interp/adapters/adapters.h"
#include "interp/adapters/call_of_c.h"
#include "interp/handlers/linkage.h"
#include "interp/peaks/peaks.h"
#include "interp/shared/stubs/serialization.h"
#include "interp/shared/stubs/stubs.h"
#include "interp/shared/templates/calls.h"
#include "interp/shared/templates/objects.h"
#include "interp/threaded/interpreter_record.h"
#include "interp/threaded/transitions.h"
#include "runtime/interfaces/debugger.h"
#include "runtime/interfaces/engine.h"
#include "runtime/natives/jni_environment.h"
#include "runtime/natives/native_binding.h"
#include "runtime/spaces/code_space.h"

namespace tosca::interp {

namespace {

constexpr int32_t kLinkBytes = sizeof(FrameLink);
constexpr int32_t kCallOffset = -static_cast<int32_t>(sizeof(SavedRegisters) + sizeof(JniCall));

// While kFrame is at the last link.
#define CALL(member) MEMBER(kFrame, JniCall, member).cloneAdjusted(kCallOffset)

class JniStub : CallOfC {
 public:
  JniStub(MacroAssembler& as, const Method* method, JniBinding& binding)
      : CallOfC(as), method_(method), binding_(binding) {}

  void generate() {
    const Label usualWay = as_.newLabel();
    as_.mov(kBinding, MEMBER(kCallee, Method, state.nativeFunction));
    as_.mov(kJniFunction, MEMBER(kBinding, JniBinding, function));
    as_.mov(kEnvironment, MEMBER(kThread, Thread, jni));
    for (const Gp& needed : {kJniFunction, kEnvironment}) {
      as_.test(needed, needed);
      as_.jz(usualWay);
    }
    pushFrames();
    beginCall();
    changeState(true);
    passArguments();
    as_.call(kJniFunction);
    keepResult();
    restoreFloatMode();
    changeState(false);
    if (method_->returnType == Type::kReference) unwrapResult();
    endCall();
    unwindIfThrown(as_);
    as_.mov(kResult, kKeptResult);
    as_.add(kFrame, 2 * kLinkBytes + argumentBytes());
    as_.leave();
    as_.ret();
    as_.bind(usualWay);
    as_.jumpAddress(reinterpret_cast<uintptr_t>(initialEntries.compiled));
    emitOutOfLine();
  }

 private:
  static constexpr x86::Gpq kBinding = x86::r10;
  static constexpr x86::Gpq kJniFunction = x86::r12;  // C keeps these two
  static constexpr x86::Gpq kEnvironment = x86::r13;

  int32_t argumentBytes() const { return kSlotBytes * method_->argumentCount; }
  Mem argument(int index) const {
    return x86::qword_ptr(kFrame, 2 * kLinkBytes + argumentBytes() - kSlotBytes * (index + 1));
  }
  static Mem localReferences(size_t offset) {
    return x86::qword_ptr(kThread, static_cast<int32_t>(offsetof(Thread, localReferences) + offset));
  }
  void copy(const Mem& to, const Mem& from) {
    as_.mov(kSpare, from);
    as_.mov(to, kSpare);
  }

  void pushFrames() {
    const int32_t pushedBytes = argumentBytes() + 2 * kLinkBytes;
    const int32_t frameBytes = alignedFrame(pushedBytes - kCallOffset + kSlotBytes * binding_.stackWords);
    pushLink(as_);
    templates::probeStack(as_, frameBytes);
    for (size_t i = 0; i < method_->argumentCount; i++) {
      const Mem extra = MEMBER(kThread, Thread, extraArguments[0]).cloneAdjusted(i * sizeof(Value));
      as_.emit(x86::Inst::kIdPush, i < kArgumentRegisters ? Operand(kArguments[i]) : Operand(extra));
    }
    as_.push(transitions().returnToCompiled);
    pushLink(as_);
    as_.push(MEMBER(kBinding, JniBinding, framePc));
    pushLink(as_);
    as_.sub(rsp, frameBytes - pushedBytes);
    as_.mov(MEMBER(kThread, Thread, exitFrame), kFrame);
  }

  // As JniCall::begin().
  void beginCall() {
    copy(CALL(mark.top), localReferences(places_.top));
    copy(CALL(mark.end), localReferences(places_.end));
    copy(CALL(mark.freeSlot), localReferences(places_.freeSlot));
    as_.mov(localReferences(places_.freeSlot), 0);
    copy(CALL(outerFrames), MEMBER(kEnvironment, JniEnvironment, frames));
    as_.mov(MEMBER(kEnvironment, JniEnvironment, frames), 0);
    copy(CALL(mirror.previous), MEMBER(kThread, Thread, handles));
    if (!method_->isStatic()) return;
    as_.mov(kSpare.r32(), MEMBER(kCallee, Method, holder));
    templates::loadMirror(as_, kSpare, kSpare);
    as_.mov(CALL(mirror.object), kSpare);
    as_.lea(kSpare, CALL(mirror));
    as_.mov(MEMBER(kThread, Thread, handles), kSpare);
  }

  // As JniCall::end(), which is left the cases that free memory.
  void endCall() {
    as_.mov(kSpare, CALL(mark.end));
    as_.xor_(kSpare, localReferences(places_.end));
    as_.or_(kSpare, MEMBER(kEnvironment, JniEnvironment, frames));
    unlessEqual([this] {
      as_.lea(kArguments[0], x86::ptr(kFrame, kCallOffset));
      as_.mov(kArguments[1], kEnvironment);
      as_.callFunction(reinterpret_cast<void*>(+[](JniCall* call, JniEnvironment* env) { call->end(env); }));
    });
    copy(localReferences(places_.top), CALL(mark.top));
    copy(localReferences(places_.freeSlot), CALL(mark.freeSlot));
    copy(MEMBER(kEnvironment, JniEnvironment, frames), CALL(outerFrames));
    if (method_->isStatic()) copy(MEMBER(kThread, Thread, handles), CALL(mirror.previous));
  }

  // The thread is safe by now. A collection may change a reference's slot, but not whether it is null.
  void passArguments() {
    as_.mov(kArguments[0], kEnvironment);
    if (method_->isStatic()) as_.lea(kArguments[1], CALL(mirror.object));
    for (int i = 0; i < method_->argumentCount; i++) {
      const JniBinding::Place place = binding_.places()[i];
      const Gp value = place.word < JniBinding::kIntegerRegisters ? kArguments[place.word] : kSpare;
      as_.mov(value, argument(i));
      if (place.isReference) {
        as_.lea(rax, argument(i));
        as_.test(value, value);
        as_.cmovnz(value, rax);
      }
      if (place.word >= JniBinding::kRegisterWords) {
        as_.mov(x86::qword_ptr(rsp, kSlotBytes * (place.word - JniBinding::kRegisterWords)), value);
      } else if (place.word >= JniBinding::kIntegerRegisters) {
        as_.movq(x86::xmm(place.word - JniBinding::kIntegerRegisters), value);
      }
    }
  }

  // C leaves the bytes beyond its type undefined, and takes any bit for true.
  void keepResult() {
    const Type type = method_->returnType;
    const Gp kept = kKeptResult.r32();
    if (type == Type::kBoolean) {
      as_.xor_(kept, kept);
      as_.test(x86::al, x86::al);
      as_.setnz(kept.r8());
    } else if (type == Type::kChar) {
      as_.movzx(kept, x86::ax);
    } else if (type == Type::kByte || type == Type::kShort) {
      as_.movsx(kept, type == Type::kByte ? Gp(x86::al) : Gp(x86::ax));
    } else if (type != Type::kVoid) {
      as_.move(sized(kKeptResult, type), isFloating(type) ? x86::Reg(x86::xmm0) : x86::Reg(sized(rax, type)));
    }
  }

  // A function that throws may return anything.
  void unwrapResult() {
    const Label done = as_.newLabel();
    as_.cmp(MEMBER(kThread, Thread, pendingException), 0);
    as_.short_().jne(done);
    as_.test(kKeptResult, kKeptResult);
    as_.short_().jz(done);
    as_.mov(kKeptResult, x86::qword_ptr(kKeptResult));
    as_.bind(done);
  }

  const Method* method_;
  JniBinding& binding_;
  const LocalReferences::Layout places_ = LocalReferences::layout();
};

// All that a stub depends on.
std::string shapeOf(const Method* method, JniBinding& binding) {
  std::string shape = method->isStatic() ? "static " : "";
  for (const JniBinding::Place place : std::span(binding.places(), method->argumentCount)) {
    shape += (place.isReference ? "L" : "") + std::to_string(place.word) + ' ';
  }
  return shape + "-> " + std::to_string(static_cast<int>(method->returnType));
}

}  // namespace

bool useJniStub(Method* method) {
  MethodState& state = method->state;
  if (method->kind != MethodKind::kNative || method->isSynchronized() || !method->isCurrent() ||
      state.compiledEntry != initialEntries.compiled || debugger != nullptr || isRecordingPeaks()) {
    return false;
  }
  auto* binding = static_cast<JniBinding*>(state.nativeFunction.load());
  if (binding == nullptr || state.isVmNative || binding->framePc == 0) return false;
  if (static_cast<Translation*>(codeAt(binding->framePc))->watcher != nullptr) return false;

  static auto& stubs = *new std::map<std::string, uintptr_t>;
  const std::string shape = shapeOf(method, *binding);
  uintptr_t& stub = stubs[shape];
  if (stub == 0)
    stub = generateStub("JNI " + shape, [&](MacroAssembler& as) { JniStub(as, method, *binding).generate(); });
  state.compiledEntry = reinterpret_cast<const void*>(stub);
  return true;
}

}  // namespace tosca::interp
