// Handlers that call. One handler finds the target, pushes the last arguments, builds the callee's frame and dispatches
// into it; or, for a getter or an intrinsic, does the callee's work with no frame at all.
#include "interp/shared/templates/calls.h"

#include "interp/handlers/generator.h"
#include "interp/handlers/resolver.h"
#include "interp/shared/templates/intrinsics.h"
#include "interp/shared/templates/objects.h"
#include "runtime/natives/native_call.h"

namespace tosca::interp {

// Leaves the payload's target, or the one for this receiver, in kMethod.
void HandlerGenerator::findTarget(const Gp& receiver) {
  bool isBound = form_.lookup == MethodLookup::kStatic || form_.lookup == MethodLookup::kDirect;
  if (isBound && !form_.checksReceiver) {
    if (form_.lookup == MethodLookup::kDirect) checkNotNull(receiver);
    as.mov(kMethod.r32(), PAYLOAD(CallPayload, target));
    return;
  }
  Label missed = outOfLine([this] {
    callRuntime(Progress::kBefore, lookupMissed);
    dispatch(as);
  });
  as.mov(kClass.r32(), templates::classField(receiver));
  if (!isBound) recordClass();
  if (form_.checksReceiver) {
    as.mov(kNamed.r32(), PAYLOAD(CallPayload, receiverCheck));
    templates::checkSubtype(as, kClass, kNamed, missed, kScratch);
  }
  if (form_.lookup == MethodLookup::kInlineCache) {
    as.cmp(kClass.r32(), PAYLOAD(CallPayload, expected));
    as.jne(missed);
  }
  if (!usesTable(form_.lookup)) {
    as.mov(kMethod.r32(), PAYLOAD(CallPayload, target));
    return;
  }
  as.mov(kNamed.r32(), PAYLOAD(CallPayload, selector));
  if (form_.lookup == MethodLookup::kVtable) {
    templates::lookUpVirtual(as, kMethod, kClass, kNamed);
  } else {
    templates::lookUpInterface(as, kMethod, kClass, kNamed, missed, kScratch);
  }
}

void HandlerGenerator::pushArguments() {
  machine->prepareToPushArguments(as, layout_.length);
  pushValues(0, form_.pushCount());
  if (form_.hasAppendix) {
    const Gp root = rax;
    as.mov(root.r32(), PAYLOAD(CallPayload, expected));
    as.push(x86::qword_ptr(root));
  }
}

void HandlerGenerator::enterCallee() {
  if (form_.isCounted) countCall(true);
  advance(as, layout_.length);
  enterMethod(as);
}

void HandlerGenerator::emitCall() {
  // Polling here rather than in the callee covers recursion just as well, and the call can simply start again.
  if (form_.shortcut == Shortcut::kNone && !form_.isDebugged) poll(Progress::kBefore, [this] { dispatch(as); });
  bool hasArguments = form_.sources[0] != Place::kNone;
  bool needsFirst = hasArguments && (machine->tuning.pins || form_.lookup != MethodLookup::kStatic);
  Gp first = needsFirst ? sourceRegister(0) : Gp();
  findTarget(first);

  Label declined = as.newLabel();
  if (form_.shortcut == Shortcut::kIntrinsic) {
    pushArguments();
    runIntrinsic(declined);
    if (!allIntrinsics()[form_.intrinsic].mayDecline()) return;
    as.bind(declined);
    as.mov(kMethod.r32(), PAYLOAD(CallPayload, target));
    as.mov(kPins[0], x86::qword_ptr(rsp, kSlotBytes * (form_.valueCount - 1)));
    return enterCallee();
  }
  if (form_.shortcut != Shortcut::kNone) {
    takeShortcut(first, declined);
    if (form_.shortcut != Shortcut::kObjectConstructor) return;
    as.bind(declined);
  }
  pushArguments();
  if (machine->tuning.pins && (hasArguments || form_.hasAppendix)) {
    as.move(kPins[0], hasArguments ? Operand(first) : x86::qword_ptr(rsp));
  }
  enterCallee();
}

void HandlerGenerator::finishShortcut(int pushedArguments, bool hasResult) {
  machine->changeStackDepth(as, -pushedArguments);
  if (form_.isCounted) countCall(false);
  advance(as, layout_.length);
  machine->deliverResult(as, hasResult);
  dispatch(as);
}

// The arguments among the pushes are used where they are. Only Object's constructor can decline: for a finalizer.
void HandlerGenerator::takeShortcut(const Gp& receiver, const Label& declined) {
  const Gp fieldOffset = kMethod;  // the target of a getter or a setter
  int unpushed = std::min<int>(form_.valueCount, form_.pushCount());
  if (form_.shortcut == Shortcut::kObjectConstructor) {
    as.mov(kClass.r32(), templates::classField(receiver));
    as.cmp(MEMBER(kClass, Class, hasFinalizer), 0);
    as.jne(declined);
  }
  pushValues(0, form_.pushCount() - unpushed);
  if (form_.shortcut == Shortcut::kGetter) templates::load(as, form_.type, kReturned, x86::ptr(receiver, fieldOffset));
  if (form_.shortcut == Shortcut::kSetter) {
    const Gp value = rbx;  // from the last push, or else from the slot under the receiver's
    int last = form_.pushCount() - 1;
    as.move(value, unpushed != 0 ? locate(form_.pushes[last], layout_.pushes[last], Type::kLong, value)
                                 : slot(layout_.sources[0], value).cloneAdjusted(-kSlotBytes));
    loaded_[1] = value;
    storeSource(1, form_.type, x86::ptr(receiver, fieldOffset));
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

  Gp result = kResult;
  if (intrinsic.kind == IntrinsicKind::kLeaf) {
    as.mov(kSavedPc, kPc);
    for (int i = 0; i < count; i++) as.mov(kArguments[i], argument(i));
    callLeaf(intrinsic.leaf);
    const Gp hasDeclined = rdx;  // the second half of a LeafResult
    as.test(hasDeclined, hasDeclined);
    as.jnz(declined);
  } else if (intrinsic.kind == IntrinsicKind::kRealFunction) {
    as.mov(kSavedPc, kPc);
    for (int i = 0; i < count; i++) as.move(x86::xmm(i), argument(i));
    callLeaf(intrinsic.leaf);
    as.move(result, x86::xmm0);
  } else if (intrinsic.isFloat()) {
    const Xmm vectors[] = {x86::xmm0, x86::xmm1, x86::xmm2};
    for (int i = 0; i < count; i++) as.move(vectors[i], argument(i));
    const bool isWhole = intrinsic.kind == IntrinsicKind::kRoundHalfUp;
    const x86::Reg target = isWhole ? x86::Reg(result) : x86::Reg(vectors[0]);
    templates::floatIntrinsic(as, intrinsic, target, std::span(vectors, count), x86::xmm3);
    if (!isWhole) as.move(sized(result, intrinsic.type), target);
  } else if (intrinsic.isUnsafeAccess()) {
    const Gp address = rbx;
    as.mov(address, argument(1));
    as.add(address, argument(2));
    templates::unsafeAccess(as, intrinsic, x86::ptr(address), loadValues(3), kScratch);
  } else {
    if (intrinsic.kind == IntrinsicKind::kMultiplyHigh) result = rdx;
    templates::integerIntrinsic(as, intrinsic, result, loadValues(0), declined);
  }
  as.mov(kReturned, result);
  finishShortcut(count, !std::string_view(intrinsic.descriptor()).ends_with('V'));
}

void HandlerGenerator::emitCallNative() {
  const Gp firstArgument = x86::r10;
  as.movsxd(firstArgument, PAYLOAD(NativePayload, firstArgument));
  as.add(firstArgument, kFrame);
  callRuntime(Progress::kDuring, callNative, {PAYLOAD(NativePayload, method), firstArgument});
  finish(kResult);
}

}  // namespace tosca::interp
