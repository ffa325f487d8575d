// A JVM that computes with types: what each instruction demands of the locals and the operand stack, and what it
// leaves there. Where control goes next is for its two drivers, the stack-map checker and type inference.
#pragma once

#include <span>
#include <vector>

#include "runtime/classfile/instruction.h"
#include "runtime/classfile/verifier/method_context.h"

namespace tosca::classfile {

struct TypeFrame {
  std::span<const WordType> locals;  // those past the end are kTop
  std::span<const WordType> stack;
  bool isThisUninitialized = false;  // a constructor has yet to call another

  WordType local(size_t index) const { return index < locals.size() ? locals[index] : WordType(); }
};

class TypeMachine {
 public:
  // Starts with the frame at the method's entry.
  explicit TypeMachine(MethodContext& context);

  TypeFrame frame() const { return {locals_, stack_, isThisUninitialized_}; }
  void setFrame(const TypeFrame& frame);

  // Runs one instruction. Calls throwTo(entry, frame) for each of `handlers` (indices into Code::handlers) with each
  // frame that it may be entered with, unless that is the same as for the previous instruction.
  template <typename Visitor>
  void step(Instruction instruction, std::span<const uint32_t> handlers, Visitor throwTo) {
    auto throwToAll = [&] {
      haveLocalsChanged_ = false;
      for (uint32_t index : handlers) {
        const ExceptionHandler& entry = context_.code.handlers[index];
        WordType caught = entry.catchTypeIndex == 0 ? types_.throwable() : types_.classAt(entry.catchTypeIndex);
        context_.require(context_.code.maxStack > 0, "Operand stack overflow");
        throwTo(entry, TypeFrame{locals_, {&caught, 1}, isThisUninitialized_});
      }
    };
    context_.bci = instruction.bci();
    if (haveLocalsChanged_) throwToAll();
    execute(instruction);
    // A constructor that throws leaves its object half made. Seeing both states, a handler can use it as neither.
    if (haveLocalsChanged_ && instruction.opcode() == Opcode::kInvokespecial) throwToAll();
  }
  // The next step has other handlers than the last.
  void noteNewHandlers() { haveLocalsChanged_ = true; }

 private:
  void execute(Instruction instruction);
  void applyFixedEffect(const OpcodeInfo& info);
  void accessLocal(Instruction instruction);
  void accessArray(const OpcodeInfo& info);
  void shuffle(Opcode opcode);
  void returnValue(Type type);
  void accessField(Instruction instruction);
  void call(Instruction instruction);
  void callConstructor(uint32_t methodIndex);
  void checkSpecialCall(uint32_t methodIndex);
  void allocate(uint32_t bci);
  void executeInlinedJump(Instruction instruction);
  WordType typeOfLoadable(uint32_t index);
  bool declaresField(uint32_t fieldIndex);
  const TypeSystem::Signature& signatureOf(uint32_t memberIndex);

  void push(WordType type);
  WordType popWord();
  WordType pop(WordType expected);
  WordType popReference();
  void setLocal(uint32_t local, WordType type);
  void replaceEverywhere(WordType from, WordType to);
  [[noreturn]] void failOnStack(WordType found, std::string_view expected,
                                std::string_view message = "Bad type on operand stack") const;

  MethodContext& context_;
  TypeSystem& types_;
  const ConstantPool& pool_;
  WordType returnType_;
  std::vector<WordType> locals_;
  std::vector<WordType> stack_;
  bool isThisUninitialized_ = false;
  bool haveLocalsChanged_ = true;
};

}  // namespace tosca::classfile
