// Generates the handler of one Form. This class knows how to reach operands in each Place; what an operation does to
// them is in the templates. A typical handler reads:
//
//   void HandlerGenerator::emitArrayLength() {
//     Gp result = resultRegister();
//     as.mov(result.r32(), templates::lengthField(sourceRegister(0)));
//     finish(result);
//   }
//
// rax, rcx, rdx and rbx are free for a handler's own use; each source has one more register, in case it is in memory.
#pragma once

#include <functional>
#include <vector>

#include "interp/handlers/linkage.h"
#include "interp/threaded/translation.h"
#include "interp/transitions.h"

namespace tosca::interp {

#define PAYLOAD(Structure, member) MEMBER(kPc, Structure, member).cloneAdjusted(layout_.payload)

class HandlerGenerator {
 public:
  HandlerGenerator(MacroAssembler& assembler, const Form& form, const Layout& layout)
      : as(assembler), form_(form), layout_(layout) {}

  void generate();

 private:
#define ACTION(name, mayStop) void emit##name();
  TOSCA_ACTIONS(ACTION)
#undef ACTION

  // generator.cpp: operands
  Mem slot(uint32_t operand, const Gp& scratch);
  Operand locate(Place place, uint32_t operand, Type type, const Gp& scratch);
  // A register or memory, at the type's width.
  Operand source(int index, Type type);
  Gp sourceRegister(int index, Type type = Type::kReference);
  void pushValues(int from, int to);
  void popSources();
  // Where to compute the result. It may be a source's register.
  Gp resultRegister() const;
  // Puts the result in its place, and dispatches.
  void finish(const Gp& value);
  void finish() { dispatch(as, layout_.length); }
  void jumpTo(const Mem& target);
  Mem payload(uint32_t offset = 0) const { return x86::dword_ptr(kPc, layout_.payload + offset); }

  // generator.cpp: slow paths
  Label outOfLine(std::function<void()> body);
  // Calls C++ with the Thread and these arguments, which are not in kStopArguments. Its result is in rax.
  template <typename Function>
  void stop(Stop progress, Function* function, std::initializer_list<Operand> arguments = {}) {
    stopAt(progress, reinterpret_cast<const void*>(function), arguments);
  }
  void stopAt(Stop progress, const void* function, std::initializer_list<Operand> arguments);
  void callLeaf(const void* function);
  void recordType(const Gp& type);

  // arithmetic.cpp
  Operand floatSource(int index, Type type, const Xmm& scratch, bool mayBeMemory);
  void finishFloat(const Xmm& value, Type type);
  void floatArithmetic();

  // control.cpp
  void takeBranch();
  void takeCase(const Gp& index, int entryShift, int32_t targetOffset);

  // objects.cpp
  Mem checkedElement();
  Mem staticField();
  void storeSource(int index, Type type, const Mem& place);
  void testType(const Label& isNull, const Label& failed);

  // calls.cpp
  void findTarget(const Gp& receiver);
  void takeShortcut(const Gp& receiver, const Label& declined);
  void runIntrinsic(const Label& declined);
  void finishShortcut(int pushedArguments, bool hasResult);

  // counting/counters.cpp
  void countCall(bool hasFrame);

  struct OutOfLine {
    Label label;
    std::function<void()> body;
  };

  MacroAssembler& as;  // NOLINT(readability-identifier-naming): it starts almost every line
  const Form& form_;
  const Layout& layout_;
  std::vector<OutOfLine> outOfLine_;
  Gp loaded_[Form::kMostSources];  // the register that each source is known to be in
};

}  // namespace tosca::interp
