// Generates the handler of one Form. This class knows how to reach operands in each Place; what an operation does to
// them is in the templates. A typical handler reads:
//
//   void HandlerGenerator::emitArrayLength() {
//     Gp result = resultRegister();
//     as.mov(result.r32(), templates::lengthField(sourceRegister(0)));
//     finish(result);
//   }
//
// Before it runs, the Form's pushes are done and its sources popped. rax, rcx, rdx and rbx are its own, under the names
// in linkage.h or local ones; each source has one more register, in case it is in memory.
#pragma once

#include <functional>
#include <vector>

#include "interp/handlers/linkage.h"
#include "interp/threaded/transitions.h"
#include "interp/threaded/translation.h"

namespace tosca::interp {

#define PAYLOAD(Structure, member) MEMBER(kPc, Structure, member).cloneAdjusted(layout_.payload)

class HandlerGenerator {
 public:
  // Inline threading lays handlers end to end, so that one falls into the next.
  struct Joins {
    bool toPrevious;
    bool toNext;
  };

  HandlerGenerator(MacroAssembler& assembler, const Handler& handler, Joins joins = {})
      : as(assembler), form_(handler.form), layout_(handler.layout), joins_(joins) {}

  void generateFastPath();
  // Anywhere after that.
  void generateSlowPaths();

 private:
#define ACTION(name, traits) void emit##name();
#include "interp/threaded/actions.def"
#undef ACTION

  // generator.cpp: operands
  // `operand` is where in the instruction the slot's offset, or the constant, lies.
  Mem slot(uint32_t operand, const Gp& scratch);
  Operand locate(Place place, uint32_t operand, Type type, const Gp& scratch);
  // A register or memory, at the type's width.
  Operand source(int index, Type type);
  Gp sourceRegister(int index, Type type = Type::kReference);
  void pushValues(int from, int to);
  void popSources();
  // Where to compute the result. It may be a source's register.
  Gp resultRegister() const;
  // Puts the result in its place, and goes on to the next instruction.
  void finish(const Gp& value);
  void finish();
  void jumpTo(const Mem& target);
  Mem resultTarget() const { return x86::dword_ptr(kPc, layout_.result); }  // if the result decides a jump
  void checkNotNull(const Gp& object);
  void loadProfile() { as.mov(kProfile.r32(), x86::dword_ptr(kPc, layout_.profile)); }
  void recordClass();

  // generator.cpp: slow paths
  // Code that goes after the handler's fast path.
  Label outOfLine(std::function<void()> body);
  // Calls C++ with the Thread and these arguments, which are not in kRuntimeArguments. Its result is in kResult.
  template <typename Function>
  void callRuntime(Progress progress, Function* function, std::initializer_list<Operand> arguments = {}) {
    callRuntimeAt(progress, reinterpret_cast<const void*>(function), arguments);
  }
  void callRuntimeAt(Progress progress, const void* function, std::initializer_list<Operand> arguments);
  // If the thread has been asked to stop, answers and goes on with `after`.
  void poll(Progress progress, const std::function<void()>& after);
  // With its arguments in place, and kPc in kSavedPc.
  void callLeaf(const void* function);
  void callLeafKeepingCache(const void* function);

  // arithmetic.cpp
  Xmm floatRegister(int index, Type type);
  Operand floatSource(int index, Type type);  // a vector register or memory
  void finishFloat(const Xmm& value, Type type);
  void floatArithmetic();

  // control.cpp
  void incrementSource();
  CondCode compareSources();
  void takeBranch();
  void skipBranch();
  void takeCase(const Gp& index, int entryShift, int32_t targetOffset);

  // objects.cpp
  Mem checkedElement();
  Mem staticField();
  void storeSource(int index, Type type, const Mem& place);
  void testType(const Label& isNull, const Label& failed);
  void checkNewestLockIsOwn(const Label& otherwise);

  // calls.cpp
  void findTarget(const Gp& receiver);
  void pushArguments();
  void enterCallee();
  void takeShortcut(const Gp& receiver, const Label& declined);
  void runIntrinsic(const Label& declined);
  void finishShortcut(int pushedArguments, bool hasResult);

  // probes.cpp
  void countCall(bool hasFrame);

  struct OutOfLine {
    Label label;
    std::function<void()> body;
  };

  MacroAssembler& as;  // NOLINT(readability-identifier-naming): it starts almost every line
  const Form& form_;
  const InstructionLayout& layout_;
  const Joins joins_;
  Label next_;                // of the handler that this one is joined to
  bool isBeforeNext_ = true;  // the path being generated is the last before that label
  std::vector<OutOfLine> outOfLine_;
  Gp loaded_[Form::kMostSources];  // the register that each source is known to be in
};

}  // namespace tosca::interp
