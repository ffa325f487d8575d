// Handlers that call. One handler finds the target, pushes the last arguments, builds the callee's frame and dispatches
// into it; or, for a getter or an intrinsic, does the callee's work with no frame at all.
#include "interp/templates/calls.h"

#include "interp/handlers/generator.h"
#include "interp/resolver.h"
#include "interp/templates/intrinsics.h"
#include "interp/templates/objects.h"
#include "runtime/jdk/native_call.h"
#include "runtime/threads/safepoint.h"

namespace tosca::interp {

// Leaves the payload's target, or the one for this receiver, in kMethod.
void HandlerGenerator::findTarget(const Gp& receiver) {
  if (form_.dispatch <= Dispatch::kDirect && !form_.checksReceiver) {
    if (form_.dispatch == Dispatch::kDirect) as.test(templates::classField(receiver), eax);
    as.mov(kMethod.r32(), PAYLOAD(CallPayload, target));
    return;
  }
  Label missed = outOfLine([this] {
    stop(Stop::kBefore, dispatchMissed);
    dispatch(as);
  });
  const Gp type = eax;
  as.mov(type, templates::classField(receiver));
  if (form_.dispatch != Dispatch::kDirect) recordType(type);
  if (form_.checksReceiver) {
    as.mov(edx, PAYLOAD(CallPayload, receiverCheck));
    templates::checkSubtype(as, type, rdx, missed, rcx);
  }
  if (form_.dispatch == Dispatch::kInlineCache) {
    as.cmp(type, PAYLOAD(CallPayload, expected));
    as.jne(missed);
  }
  if (form_.dispatch <= Dispatch::kInlineCache) {
    as.mov(kMethod.r32(), PAYLOAD(CallPayload, target));
    return;
  }
  as.mov(edx, PAYLOAD(CallPayload, selector));
  if (form_.dispatch == Dispatch::kVtable) {
    templates::lookUpVirtual(as, kMethod, type, rdx);
  } else {
    templates::lookUpInterface(as, kMethod, type, rdx, missed, rcx);
  }
}

void HandlerGenerator::emitCall() {
  // Polling here rather than in the callee covers recursion just as well, and the call can simply start again.
  if (form_.shortcut == Shortcut::kNone) {
    templates::poll(as, outOfLine([this] {
                      stop(Stop::kBefore, answerPoll);
                      dispatch(as);
                    }));
  }
  bool hasArguments = form_.sources[0] != Place::kNone;
  bool needsFirst = hasArguments && (machine.pins || form_.dispatch != Dispatch::kStatic);
  Gp first = needsFirst ? sourceRegister(0) : Gp();
  findTarget(first);

  Label ordinary = as.newLabel();
  if (form_.shortcut != Shortcut::kNone && form_.shortcut != Shortcut::kIntrinsic) {
    takeShortcut(first, ordinary);
    if (form_.shortcut != Shortcut::kObjectConstructor) return;
    as.bind(ordinary);
  }
  if (machine.hasRegisters) {
    as.movsxd(rax, TRAILER(pushesStart, layout_.length));
    as.lea(rsp, x86::ptr(kFrame, rax));
  }
  pushValues(0, form_.pushCount());
  if (form_.hasAppendix) {
    as.mov(eax, PAYLOAD(CallPayload, expected));
    as.push(x86::qword_ptr(rax));
  }
  if (form_.shortcut == Shortcut::kIntrinsic) {
    runIntrinsic(ordinary);
    if (!allIntrinsics()[form_.intrinsic].mayDecline()) return;
    as.bind(ordinary);
    as.mov(kMethod.r32(), PAYLOAD(CallPayload, target));
    as.mov(kPins[0], x86::qword_ptr(rsp, kSlotBytes * (form_.valueCount - 1)));
  } else if (machine.pins && (hasArguments || form_.hasAppendix)) {
    as.move(kPins[0], hasArguments ? Operand(first) : x86::qword_ptr(rsp));
  }
  if (form_.isCounted) countCall(true);
  as.add(kPc.r32(), layout_.length);
  enterMethod(as);
}

void HandlerGenerator::finishShortcut(int pushedArguments, bool hasResult) {
  if (pushedArguments != 0 && !machine.hasRegisters) as.add(rsp, kSlotBytes * pushedArguments);
  if (form_.isCounted) countCall(false);
  as.add(kPc.r32(), layout_.length);
  deliverResult(as, hasResult);
  dispatch(as);
}

// The arguments among the pushes are used where they are. For a getter or a setter, kMethod is the field's offset.
void HandlerGenerator::takeShortcut(const Gp& receiver, const Label& declined) {
  int unpushed = std::min<int>(form_.valueCount, form_.pushCount());
  if (form_.shortcut == Shortcut::kObjectConstructor) {
    as.mov(eax, templates::classField(receiver));
    as.cmp(MEMBER(rax, Class, hasFinalizer), 0);
    as.jne(declined);
  }
  pushValues(0, form_.pushCount() - unpushed);
  if (form_.shortcut == Shortcut::kGetter) templates::load(as, form_.type, kReturned, x86::ptr(receiver, kMethod));
  if (form_.shortcut == Shortcut::kSetter) {
    int last = form_.pushCount() - 1;
    as.move(rbx, unpushed != 0 ? locate(form_.pushes[last], layout_.pushes[last], Type::kLong, rbx)
                               : slot(layout_.sources[0], rbx).cloneAdjusted(-kSlotBytes));
    loaded_[1] = rbx;
    storeSource(1, form_.type, x86::ptr(receiver, kMethod));
  }
  finishShortcut(form_.valueCount - unpushed, form_.shortcut == Shortcut::kGetter);
}

// The arguments are pushed.
void HandlerGenerator::runIntrinsic(const Label& declined) {
  const Intrinsic& intrinsic = allIntrinsics()[form_.intrinsic];
  int count = form_.valueCount;
  auto argument = [&](int index) { return x86::qword_ptr(rsp, kSlotBytes * (count - 1 - index)); };
  const Gp values[] = {x86::r10, x86::r11};
  auto loadValues = [&](int first) {
    for (int i = first; i < count; i++) as.mov(values[i - first], argument(i));
    return std::span(values, count - first);
  };

  Gp result = rax;
  if (intrinsic.kind == IntrinsicKind::kLeaf) {
    as.mov(rbx, kPc);
    for (int i = 0; i < count; i++) as.mov(kArguments[i], argument(i));
    callLeaf(intrinsic.leaf);
    as.test(rdx, rdx);
    as.jnz(declined);
  } else if (intrinsic.kind == IntrinsicKind::kSquareRoot || intrinsic.kind == IntrinsicKind::kAbsolute) {
    as.move(x86::xmm0, argument(0));
    templates::floatIntrinsic(as, intrinsic, x86::xmm0);
    as.move(sized(rax, intrinsic.type), x86::xmm0);
  } else if (intrinsic.kind >= IntrinsicKind::kUnsafeGet && intrinsic.kind < IntrinsicKind::kUnsafeFence) {
    as.mov(rbx, argument(1));
    as.add(rbx, argument(2));
    templates::unsafeAccess(as, intrinsic, x86::ptr(rbx), loadValues(3), rcx);
  } else {
    if (intrinsic.kind == IntrinsicKind::kMultiplyHigh) result = rdx;
    templates::integerIntrinsic(as, intrinsic, result, loadValues(0), declined);
  }
  as.mov(kReturned, result);
  finishShortcut(count, !std::string_view(intrinsic.descriptor).ends_with('V'));
}

// The payload is the Method, and the slot of its first argument.
void HandlerGenerator::emitCallNative() {
  as.movsxd(x86::r10, payload(sizeof(uint32_t)));
  as.add(x86::r10, kFrame);
  stop(Stop::kDuring, callNative, {payload(), x86::r10});
  finish(rax);
}

}  // namespace tosca::interp
