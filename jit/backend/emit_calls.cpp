// Calls: moving the arguments, finding the callee, and going to its entry.
#include "interp/shared/stubs/stubs.h"
#include "interp/shared/templates/calls.h"
#include "jit/backend/code_generator.h"
#include "jit/code/patching.h"
#include "runtime/threads/thread.h"

namespace tosca::jit {

namespace templates = interp::templates;
using interp::kCallee;

Mem extraArgument(size_t index) {
  return MEMBER(kThread, Thread, extraArguments[0]).cloneAdjusted(index * sizeof(Value));
}

// Those that do not fit in registers are stored first, since that changes no register.
void CodeGenerator::passArguments(const Node* node, uint32_t firstRegister, bool hasTarget) {
  List<Transfer> transfers;
  transfers.reserve(interp::kArgumentRegisters + 1);
  for (uint32_t i = 0; i < node->inputs.size(); i++) {
    const Node* value = node->inputs[i];
    int32_t from = placeOf(value, plan_.of(node).inputs[i]);
    if (hasTarget && i + 1 == node->inputs.size()) {
      transfers.add({value, from, node->callKind <= CallKind::kInterface ? kClassRegister : kTargetRegister});
    } else if (isFloating(node->type)) {  // only a function of reals has such a type
      transfers.add({value, from, static_cast<Register>(kFirstVector + i)});
    } else if (firstRegister + i < interp::kArgumentRegisters) {
      transfers.add({value, from, kArgumentOrder[firstRegister + i]});
    } else {
      Mem place = extraArgument(i);
      if (value->type == Type::kInt || value->type == Type::kFloat) {
        place.setSize(4);
        as_.mov(place.cloneAdjusted(4), 0);
      }
      transfer(value, from, place);
    }
  }
  transferAll(transfers);
}

// Puts the Method in kCallee, from what passArguments() has left in kTarget or kReceiverClass.
void CodeGenerator::findCallee(const Node* call) {
  switch (call->callKind) {
    case CallKind::kDirect:
    case CallKind::kRuntime: assert(false && "these have no Method to find"); break;
    case CallKind::kVirtual:
      return templates::lookUpVirtual(as_, kCallee, kReceiverClass, Imm(call->method->vtableIndex));
    case CallKind::kInterface: {
      // The first probe nearly always hits, so only that is in line.
      const SlowPathEntry search = addSlowPath(call);
      templates::probeItable(as_, kCallee, kReceiverClass, call->method, search.entry, kTarget);
      as_.bind(search.resume);
      return;
    }
    case CallKind::kMethod: as_.mov(kCallee.r32(), kTarget.r32()); return;
    case CallKind::kHandle: return templates::loadHandleTarget(as_, kCallee, kTarget);
    case CallKind::kMember: return templates::loadMemberTarget(as_, kCallee, kTarget);
    case CallKind::kSelectedMember: {
      const SlowPathEntry search = addSlowPath(call);
      templates::loadMemberTarget(as_, kTarget, kTarget);
      templates::selectVirtual(as_, kCallee, interp::kArguments[0], kTarget, search.entry, kReceiverClass, kCallee);
      as_.bind(search.resume);
    }
  }
}

// The Method goes along for the sake of the interpreter's entry.
void CodeGenerator::callDirectly(const Node* call) {
  as_.mov(kCallee.r32(), lowAddress(call->method));
  // The call is redirected by one store, so it must lie within one aligned word.
  if (as_.offset() % kPatchBytes + kCallBytes > kPatchBytes) as_.align(asmjit::AlignMode::kCode, kPatchBytes);
  as_.callAddress(lowAddress(call->method->state.compiledEntry.load()));
  code_.directCalls.push_back({call->method, static_cast<uint32_t>(as_.offset())});
  addPoint(call, PointKind::kContinues);
}

void CodeGenerator::emitCall(const Node* node) {
  const uint32_t firstRegister = node->callKind == CallKind::kRuntime ? 1 : 0;  // the stub puts the Thread before them
  passArguments(node, firstRegister, /*hasTarget=*/node->callKind > CallKind::kRuntime);
  if (node->op == Op::kLeafCall) return as_.callFunction(node->function);
  if (node->callKind == CallKind::kDirect) return callDirectly(node);
  if (node->callKind == CallKind::kRuntime) {
    as_.mov(x86::rax, Imm(node->function));
    as_.callAddress(interp::stubs().callRuntime);
    return addPoint(node, PointKind::kContinues);
  }
  findCallee(node);
  // The calls that invalidation writes at two return addresses must not overlap.
  constexpr uint32_t kIndirectCallBytes = 2;
  while (lastReturnAddress_ != 0 && as_.offset() + kIndirectCallBytes < lastReturnAddress_ + kCallBytes) as_.nop();
  as_.call(MEMBER(kCallee, Method, state.compiledEntry));
  addPoint(node, PointKind::kContinues);
}

}  // namespace tosca::jit
