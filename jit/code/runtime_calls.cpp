#include "jit/code/runtime_calls.h"

#include <array>

#include "interp/shared/intrinsics/leaf_support.h"
#include "jit/code/code_cache.h"
#include "runtime/calls/calls.h"
#include "runtime/classfile/instruction.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/initialization.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/memory/allocation.h"
#include "runtime/objects/access.h"
#include "runtime/operations/operations.h"
#include "runtime/spaces/code_space.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walk.h"

namespace tosca::jit {

using classfile::Instruction;
using classfile::Opcode;

namespace {

// Compiling again pays once these calls have cost about as much. The limit grows with the method, so the total does
// not grow with the square of its size.
void countUnlinkedRun(Thread* thread) {
  constexpr uint32_t kLeastRuns = 500;
  auto& code = *static_cast<CompiledCode*>(codeAt(thread->exitFrame->callerPc));
  const uint32_t runs = ++code.unlinkedRuns;
  if (runs != kLeastRuns + code.instructionBytes / 2) return;
  StoppedWorld stopped(thread);
  invalidate(code);
}

Value accessField(Thread* thread, Method* method, const Instruction& instruction, Value first, Value last) {
  Opcode opcode = instruction.opcode();
  bool writes = opcode == Opcode::kPutfield || opcode == Opcode::kPutstatic;
  bool writesObject =
      writes &&
      typeFromDescriptor(method->version->file->pool.descriptor(instruction.poolIndex())[0]) == Type::kReference;
  Handle<> receiver(thread, opcode >= Opcode::kGetfield ? first.asObject() : nullptr);
  Handle<> stored(thread, writesObject ? last.asObject() : nullptr);
  Field* field = resolveField(thread, method, instruction.poolIndex(), opcode);
  if (field == nullptr || (field->isStatic() && !initializeClass(thread, field->holder))) return {};
  countUnlinkedRun(thread);
  Object* holder = field->isStatic() ? field->holder->mirror() : receiver.get();
  if (holder == nullptr) return static_cast<Object*>(throwNullPointer(thread));
  if (!writes) return loadValue(holder, field->offset, field->type);
  storeValue(holder, field->offset, field->type, writesObject ? Value(stored.get()) : last);
  if (field->isVolatile()) std::atomic_thread_fence(std::memory_order_seq_cst);
  return {};
}

Value loadConstant(Thread* thread, ClassVersion* from, uint16_t index) {
  Object** slot = resolveConstant(thread, from, index);
  if (slot == nullptr) return {};
  countUnlinkedRun(thread);
  Value value(*slot);
  if (classfile::typeOfConstant(from->file->pool, index) != Type::kReference) unbox(*slot, value);
  return value;
}

template <typename Element>
void copyUnchecked(Array* source, uint32_t from, Array* destination, uint32_t to, uint32_t length) {
  interp::leaves::moveBytes(reinterpret_cast<char*>(destination->elements<Element>() + to),
                            reinterpret_cast<char*>(source->elements<Element>() + from), length * sizeof(Element));
}

}  // namespace

Value runUnlinked(Thread* thread, Method* method, uint32_t bci, Value first, Value last) {
  Instruction instruction(method->code(), bci);
  Opcode opcode = instruction.opcode();
  if (classfile::isFieldAccess(opcode)) return accessField(thread, method, instruction, first, last);
  if (opcode == Opcode::kLdc || opcode == Opcode::kLdc2W) {
    return loadConstant(thread, method->version, instruction.poolIndex());
  }

  Handle<> object(thread, opcode != Opcode::kNew && opcode != Opcode::kAnewarray ? last.asObject() : nullptr);
  Class* type = resolveClass(thread, method->version, instruction.poolIndex());
  if (type == nullptr) return {};
  if (opcode == Opcode::kMultianewarray) {
    const int32_t* lengths = static_cast<Array*>(object.get())->elements<int32_t>();
    std::vector<int32_t> copy(lengths, lengths + instruction.dimensions());
    return operations::newMultiArray(thread, type, copy.data(), copy.size());
  }
  if (opcode == Opcode::kNew) {
    // An instruction that always throws would be compiled the same way again.
    const Handle<> instance(thread, operations::newInstance(thread, type));
    if (instance != nullptr) countUnlinkedRun(thread);
    return instance.get();
  }
  countUnlinkedRun(thread);
  switch (opcode) {
    case Opcode::kAnewarray:
      type = arrayClassOf(thread, type);
      return type != nullptr ? operations::newArray(thread, type, last.asInt()) : nullptr;
    case Opcode::kInstanceof: return int32_t{isInstance(object, type)};
    default:
      if (!isInstance(object, type)) operations::throwClassCast(thread, object, type);
      return object.get();
  }
}

Method* linkCallSite(Thread* thread, Method* method, uint32_t bci, Object* receiver) {
  Handle<> object(thread, receiver);
  CallTarget target = resolveCall(thread, method, bci);
  if (target.method == nullptr) return nullptr;
  countUnlinkedRun(thread);
  Opcode opcode = Instruction(method->code(), bci).opcode();
  if (opcode == Opcode::kInvokedynamic) return target.method;
  if (opcode == Opcode::kInvokestatic) return initializeClass(thread, target.method->holder) ? target.method : nullptr;
  if (object == nullptr) return throwNullPointer(thread);
  if (target.receiverCheck != nullptr && !isInstance(object, target.receiverCheck)) {
    operations::throwNotImplementor(thread, object, target.receiverCheck);
    return nullptr;
  }
  return target.kind >= CallTarget::Kind::kVirtual ? selectMethod(thread, classOf(object), target.method)
                                                   : target.method;
}

Object* appendixAt(Thread* thread, Method* method, uint32_t bci) {
  Object** appendix = resolveCall(thread, method, bci).appendix;
  return appendix != nullptr ? *appendix : nullptr;
}

void throwAgain(Thread* thread, Object* exception) { thread->pendingException = exception; }

void retryInInterpreter(Thread* thread) {
  if (thread->hasException() && !pendingIs(thread, library::kOutOfMemoryError)) return;
  thread->takeException();
  const StoppedWorld stopped(thread);
  auto& code = *static_cast<CompiledCode*>(JavaWalker(thread).frame().code);
  // The same code again would live on the reserve until that is used up too.
  code.job.record->hasMetFullHeap = true;
  invalidate(code);
}

Object* allocateInstanceOrRetry(Thread* thread, Class* type) {
  Object* object = allocateInstance(thread, type);
  if (object == nullptr) retryInInterpreter(thread);
  return object;
}

Array* allocateArrayOrRetry(Thread* thread, Class* type, int32_t length) {
  Array* array = allocateArray(thread, type, length);
  if (array == nullptr) retryInInterpreter(thread);
  return array;
}

Value identityHashOf(Object* object) { return object != nullptr ? identityHash(object) : 0; }

const void* uncheckedCopyFor(int elementShift) {
  constexpr std::array kCopies = {copyUnchecked<int8_t>, copyUnchecked<int16_t>, copyUnchecked<int32_t>,
                                  copyUnchecked<int64_t>};
  return reinterpret_cast<const void*>(kCopies[elementShift]);
}

}  // namespace tosca::jit
