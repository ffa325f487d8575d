// Finding out as much as possible about the target of a call: from the receiver's known class, from the class
// hierarchy, from the profile, or from a constant method handle.
#include "jit/code/runtime_calls.h"
#include "jit/compilation/builtins.h"
#include "jit/frontend/parser.h"
#include "runtime/base/flags.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/library/foreign.h"
#include "runtime/library/invoke.h"
#include "runtime/library/packages.h"
#include "runtime/linking/method_handles.h"
#include "runtime/objects/known.h"
#include "runtime/objects/loader.h"
#include "runtime/operations/operations.h"

namespace tosca::jit {

namespace {

// A class with a smaller share of a call's receivers is not worth a test of its own.
constexpr float kLeastShare = 0.25F;
// In code that has stayed hot, even a long row of tests is worth its size: it is predicted better than an indirect
// call.
constexpr float kLeastShareIfHot = 0.04F;
// However one-sided the profile is, the other receivers are not treated as cold.
constexpr float kLikeliestClass = 0.99F;

// A constant method handle may reach a call of another type, on a path that its type check keeps from running.
bool fitsCall(const Method* target, Arguments arguments, Type result) {
  if (target == nullptr || target->argumentCount != arguments.size()) return false;
  uint32_t index = 0;
  if (!target->isStatic()) {
    if (arguments[0]->type != Type::kReference) return false;
    index++;
  }
  for (classfile::Parameter each : classfile::MethodDescriptor(target->descriptor())) {
    if (arguments[index]->type != computationalType(each.type)) return false;
    index++;
  }
  return result == Type::kVoid || computationalType(result) == computationalType(target->returnType);
}

}  // namespace

Arguments Parser::popArguments(uint32_t count, Node* appendix) {
  Arguments arguments = makeSpan<Node*>(count);
  if (appendix != nullptr) arguments[--count] = appendix;
  while (count > 0) arguments[--count] = pop();
  return arguments;
}

void Parser::parseInvoke(const Instruction& instruction) {
  if (instruction.opcode() == Opcode::kInvokespecial) allocateReceiver(instruction);
  CallTarget target = peekCall(scope_->method, instruction.bci());
  Method* method = target.method;
  if (method == nullptr) return invokeUnlinked(instruction);
  Opcode opcode = instruction.opcode();
  if (opcode == Opcode::kInvokestatic && !requireInitialized(method->holder)) return;
  Node* appendix = target.appendix != nullptr ? compilation_.objectConstant(*target.appendix) : nullptr;
  Arguments arguments = popArguments(method->argumentCount, appendix);
  if (classfile::invokesOnReceiver(opcode)) checkNotNull(arguments[0]);

  // The verifier has checked the receiver against the class that the call names, which a loop's phi may have forgotten.
  if (opcode == Opcode::kInvokevirtual && target.kind >= CallTarget::Kind::kVirtual) {
    ClassVersion* from = scope_->method->version;
    Class* named = peekClass(from, from->file->pool.member(instruction.poolIndex()).classIndex);
    build_.pinType(arguments[0], trustedPartOf(named));
  }

  Path* outcomes = nullptr;
  if (target.kind >= CallTarget::Kind::kVirtual) {
    callVirtual(method, target.receiverCheck, arguments, outcomes);
  } else {
    if (target.receiverCheck != nullptr) checkReceiver(arguments[0], target.receiverCheck);
    callDirect(method, arguments, outcomes);
  }
  // What a method handle runs may return a value that the call site does not want.
  std::string_view descriptor = scope_->method->version->file->pool.descriptor(instruction.poolIndex());
  finishInstruction(outcomes, classfile::MethodDescriptor(descriptor).returnType());
}

void Parser::invokeUnlinked(const Instruction& instruction) {
  if (maySpeculate(Reason::kUnresolved)) return deoptimize(trapHere(Reason::kUnresolved));
  const classfile::ConstantPool& pool = scope_->method->version->file->pool;
  classfile::MethodDescriptor descriptor(pool.descriptor(instruction.poolIndex()));
  Opcode opcode = instruction.opcode();
  bool hasReceiver = classfile::invokesOnReceiver(opcode);
  uint32_t count = descriptor.parameterCount() + (hasReceiver ? 1 : 0);
  // A callee that takes no appendix does not notice one.
  bool mayTakeAppendix =
      opcode == Opcode::kInvokedynamic ||
      (hasReceiver && pool.member(instruction.poolIndex()).className.starts_with(library::kInvokePackage));
  Arguments arguments = popArguments(count + (mayTakeAppendix ? 1 : 0), mayTakeAppendix ? graph_.null() : nullptr);

  Node* caller = build_.intConstant(lowAddress(scope_->method));
  Node* bci = build_.intConstant(instruction.bci());
  Node* target =
      askRuntime(addressOf(linkCallSite), Type::kInt, {caller, bci, hasReceiver ? arguments[0] : graph_.null()});
  if (mayTakeAppendix) arguments.back() = askRuntime(addressOf(appendixAt), Type::kReference, {caller, bci});
  Node* result = appendCall(newCall(CallKind::kMethod, nullptr, arguments, target), descriptor.returnType(), true);
  if (result != nullptr) push(result);
}

void Parser::checkReceiver(Node* receiver, Class* interface) {
  check(build_.isInstance(receiver, interface), Reason::kCheck, addressOf(operations::throwNotImplementor),
        {receiver, build_.classConstant(interface)});
}

void Parser::callVirtual(Method* resolved, Class* receiverCheck, Arguments arguments, Path*& outcomes) {
  Node* receiver = arguments[0];
  Method* bound = build_.bindByHierarchy(resolved, receiver);
  if (bound == nullptr) {
    countReceiver(receiver);
    callProfiledReceivers(resolved, receiverCheck, arguments, outcomes);
    if (!build_.isAlive()) return;
    // With one implementor, a test for that class is the check that an interface call must make anyway.
    Class* interface = receiverCheck != nullptr ? receiverCheck : static_cast<Class*>(resolved->holder);
    Class* sole = interface->isInterface() && !interface->hasManyImplementors ? interface->soleImplementor : nullptr;
    if (sole != nullptr && outcomes == nullptr && maySpeculate(Reason::kClass)) {
      speculate(build_.isInstance(receiver, sole), Reason::kClass);
      bound = build_.bindByHierarchy(resolved, receiver);
    }
  }
  if (receiverCheck != nullptr) checkReceiver(receiver, receiverCheck);
  if (bound != nullptr) return callDirect(bound, arguments, outcomes);
  logCall(resolved, {false, "virtual call"});
  bool isInterface = resolved->vtableIndex == Method::kNoVtableIndex;
  emitCall(isInterface ? CallKind::kInterface : CallKind::kVirtual, resolved, arguments, build_.classOf(receiver),
           outcomes);
}

// A polymorphic inline cache, made of branches: tests for each class in the profile, the likelier first, and calls its
// method directly. Leaves the path alive if other receivers are to be expected.
void Parser::callProfiledReceivers(Method* resolved, Class* receiverCheck, Arguments arguments, Path*& outcomes) {
  if (!flags::UseTypeProfile) return;
  struct Candidate {
    Class* type;
    Method* target;
    float count;
    bool testsMethod = false;
  };
  Node* receiver = arguments[0];
  Class* known = build_.typeOf(receiver).type;
  const bool isVirtual = resolved->vtableIndex != Method::kNoVtableIndex;
  List<Candidate> candidates;
  // If the candidates are all that ever came, the last test is a guard, and no virtual call remains.
  const auto [profile, completeness] = expectedReceivers();
  bool isComplete = completeness.has_value();
  float total = profile.others;
  for (int i = 0; i < ReceiverCounts::kClasses; i++) {
    Class* type = profile.classes[i];
    if (type == nullptr || (known != nullptr && !type->isSubtypeOf(known))) continue;  // it came from another caller
    const float count = profile.counts[i] + 1.0F;
    total += count;
    Method* target =
        receiverCheck == nullptr || type->isSubtypeOf(receiverCheck) ? peekSelection(type, resolved) : nullptr;
    Candidate* same = std::ranges::find(candidates, target, &Candidate::target);
    if (target == nullptr || target->kind > MethodKind::kNative) {
      isComplete = false;
    } else if (same != candidates.end() && isVirtual && receiverCheck == nullptr) {
      // Where classes share a method, one test of the vtable finds them all, and likely some that were not recorded.
      same->testsMethod = true;
      same->count += count;
    } else {
      candidates.add({type, target, count});
    }
  }
  constexpr float kOthersThatShareIt = 0.5F;  // nothing is known of them
  if (candidates.size() == 1 && candidates[0].testsMethod) candidates[0].count += kOthersThatShareIt * profile.others;
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::count);
  const float leastCount = total * (compilation_.stage == Stage::kFirst ? kLeastShare : kLeastShareIfHot);

  float remaining = total;
  for (const Candidate& candidate : candidates) {
    float probability = candidate.count / remaining;
    Method* current = candidate.target->current();
    Verdict verdict = judgeInlining(compilation_, CompilerRecord::of(current), stateDuring(),
                                    build_.here().block->frequency * probability);
    // A test and a direct call are no faster than a call through the vtable, but they do beat an itable's.
    bool beatsVirtualCall = verdict.inlines || interp::intrinsicOf(current) != nullptr || !isVirtual;
    if (!beatsVirtualCall || (!isComplete && candidate.count < leastCount)) return;

    Comparison matches = build_.hasClass(receiver, candidate.type);
    if (candidate.testsMethod) {
      size_t entry = sizeof(Class) + resolved->vtableIndex * sizeof(Low<Method>);
      matches = {build_.loadMetadata(matches.left, entry, Type::kInt), Condition::kEqual,
                 build_.intConstant(lowAddress(candidate.target))};
    }
    Position others;
    if (isComplete && &candidate == &candidates.back()) {
      speculate(matches, *completeness);
    } else if (Path* taken = branchOff(matches, std::min(probability, kLikeliestClass))) {
      others = build_.here();
      build_.resume(*taken);
    } else {
      continue;
    }
    if (candidate.testsMethod) build_.pinType(receiver, candidate.target->holder);
    callDirect(candidate.target, arguments, outcomes);
    build_.resume(others);
    if (!build_.isAlive()) return;
    remaining = std::max(remaining - candidate.count, 1.0F);
  }
}

// invokeBasic and the linkTo methods. If the handle or the MemberName is a constant, this is an ordinary call.
void Parser::callPrimitive(Method* primitive, Arguments arguments, Path*& outcomes) {
  MethodHandleLayout layout = methodHandleLayout();
  if (primitive->kind == MethodKind::kInvokeBasic) {
    Object* handle = compilation_.objectOf(arguments[0], loadedClass(library::kMethodHandle));
    Object* entry = handle != nullptr
                        ? gc::loadReference(gc::loadReference(handle, layout.formOffset), layout.vmentryOffset)
                        : nullptr;
    Method* form = entry != nullptr ? targetOf(entry) : nullptr;
    if (fitsCall(form, arguments, primitive->returnType)) return callDirect(form, arguments, outcomes);
    return emitCall(CallKind::kHandle, primitive, arguments, arguments[0], outcomes);
  }
  Node* member = arguments.back();
  arguments = arguments.first(arguments.size() - 1);
  if (primitive->kind == MethodKind::kLinkToNative) {
    const uint32_t offset = downcallTargetOffset();
    Object* entryPoint = compilation_.objectOf(member, loadedClass(library::kNativeEntryPoint));
    Method* stub = entryPoint != nullptr ? fromLowAddress<Method>(entryPoint->at<uint32_t>(offset)) : nullptr;
    if (!fitsCall(stub, arguments, primitive->returnType)) {
      return emitCall(CallKind::kMethod, primitive, arguments, build_.loadMetadata(member, offset, Type::kInt),
                      outcomes);
    }
    CompilerRecord::of(stub);  // which lists its direct callers
    return emitCall(CallKind::kDirect, stub, arguments, nullptr, outcomes);
  }
  if (primitive->kind != MethodKind::kLinkToStatic) checkNotNull(arguments[0]);
  bool selects = primitive->kind >= MethodKind::kLinkToVirtual;
  Object* memberName = compilation_.objectOf(member, loadedClass(library::kMemberName));
  Method* target = memberName != nullptr ? targetOf(memberName) : nullptr;
  if (!fitsCall(target, arguments, primitive->returnType)) {
    return emitCall(selects ? CallKind::kSelectedMember : CallKind::kMember, primitive, arguments, member, outcomes);
  }
  compilation_.dependOn(target->holder);
  selects = selects &&
            (target->vtableIndex != Method::kNoVtableIndex || (target->holder->isInterface() && !target->isPrivate()));
  return selects ? callVirtual(target, nullptr, arguments, outcomes) : callDirect(target, arguments, outcomes);
}

void Parser::callDirect(Method* method, Arguments arguments, Path*& outcomes) {
  if (build_.here().isDoomed) return build_.finishIfDoomed();
  if (method->isMethodHandlePrimitive()) return callPrimitive(method, arguments, outcomes);
  compilation_.dependOn(method->holder);
  CompilerRecord::of(method);  // a direct call is listed there
  Method* current = method->current();
  CompilerRecord& callee = CompilerRecord::of(current);
  const interp::Intrinsic* intrinsic = current->isInterpretedOnly ? nullptr : interp::intrinsicOf(current);
  const bool isBuiltin = !current->isInterpretedOnly && callee.builtin != Builtin::kNone;
  if (isBuiltin || intrinsic != nullptr) compilation_.absorb(current);
  if (isBuiltin && callBuiltin(callee.builtin, method, arguments, outcomes)) {
    return logCall(method, {true, "(intrinsic)"});
  }
  if (intrinsic != nullptr) {
    logCall(method, {true, "(intrinsic)"});
    if (callIntrinsic(*intrinsic, method, arguments, outcomes)) return;
  } else {
    Verdict verdict = judgeInlining(compilation_, callee, stateDuring(), build_.here().block->frequency);
    logCall(method, verdict);
    if (verdict.inlines) return inlineMethod(callee, arguments, outcomes);
  }
  emitCall(CallKind::kDirect, method, arguments, nullptr, outcomes);
}

void Parser::logCall(const Method* callee, Verdict verdict) {
  if (compilation_.report != nullptr) logInlining(compilation_, stateDuring(), callee, verdict);
}

void Parser::inlineMethod(CompilerRecord& callee, Arguments arguments, Path*& outcomes) {
  auto [returned, thrown] = parseCallee(callee, arguments, stateDuring(), scope_->catches);
  while (returned != nullptr) {
    Path* path = takePath(returned);
    addPath(outcomes, path, path->value);
  }
  for (; thrown != nullptr; thrown = thrown->next) {
    build_.resume(*thrown);
    throwException(thrown->value);
  }
}

Node* Parser::newCall(CallKind callKind, Method* method, Arguments arguments, Node* target) {
  callsJava_ = true;
  Node* call = graph_.newNode(Op::kCall, Type::kVoid);
  call->inputs = makeSpan<Node*>(arguments.size() + (target != nullptr ? 1 : 0));
  std::ranges::copy(arguments, call->inputs.begin());
  if (target != nullptr) call->inputs.back() = target;
  call->callKind = callKind;
  call->method = method;
  return call;
}

void Parser::emitCall(CallKind callKind, Method* method, Arguments arguments, Node* target, Path*& outcomes) {
  Node* result = appendCall(newCall(callKind, method, arguments, target), method->returnType, true);
  build_.suspend(outcomes, result);
}

}  // namespace tosca::jit
