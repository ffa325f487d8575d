// Turns bytecode into a graph in one forward walk. The parser runs the method in the abstract: its frame holds nodes
// instead of values, and where paths meet, slots that differ get a phi. A call that is inlined is a nested walk.
#pragma once

#include "interp/profile.h"
#include "jit/frontend/builder.h"
#include "runtime/classfile/instruction.h"
#include "runtime/linking/resolution.h"

namespace tosca::jit {

using classfile::Instruction;
using classfile::Opcode;

// One method being parsed: the one compiled, or one inlined into it.
struct Scope {
  Scope(MethodRecord& parsed, Scope* callerScope);

  Node*& local(uint32_t index) const { return frame.slots[index]; }
  Node*& stack(uint32_t index) const { return frame.slots[code.maxLocals + index]; }
  Node*& lockedObject(uint32_t index) const { return stack(code.maxStack + index); }
  AbstractFrame copyFrame() const { return {copyArray(frame.slots, slotCount), frame.depth, frame.locks}; }
  // Null where the interpreter recorded nothing.
  const interp::BranchProfile* branchAt(uint32_t at) const {
    return profile != nullptr ? profile->branchAt(at) : nullptr;
  }
  const interp::TypeProfile* typesHere() const { return profile != nullptr ? profile->typesAt(bci) : nullptr; }
  // Whether going to `target` leaves the innermost loop.
  bool leavesLoop(uint32_t target) const;

  MethodRecord& record;
  Method* const method;
  Scope* const caller;
  const MethodFlow& flow;
  const classfile::Code code;
  const interp::Profile* const profile;  // or null
  const uint32_t slotCount;
  uint32_t level = 0;  // of inlining, not counting what is forced

  Path** waiting;            // at each block
  Path* thrown = nullptr;    // out of the current block, each with its exception as the value
  Path* returned = nullptr;  // out of the method
  uint32_t position = 0;     // of the current block
  int32_t loopHeader = -1;   // the position of the innermost loop around it
  bool catches = false;      // whether an exception here might go to a handler in this compilation

  AbstractFrame frame;
  uint32_t bci = 0;
  uint32_t depthBefore = 0;  // of the stack, before the current instruction popped anything
  FrameState* stateBefore = nullptr;
  FrameState* stateDuring = nullptr;
};

using Arguments = std::span<Node*>;

class Parser : private Builder {
 public:
  using Builder::Builder;

  // Throws Bailout.
  void parseMethod();

 private:
  [[noreturn]] void bailOut(const char* reason) const { throw Bailout{reason, &scope_->record}; }

  // ---- Entries and returns (methods.cpp) ----

  void enterCompiledMethod();
  void enterCompiledLoop();
  void beginMethod(Arguments arguments);
  void returnValue(Node* value);
  void releaseMethodLock();

  // ---- Blocks and loops (blocks.cpp) ----

  void parseBlocks(uint32_t first, uint32_t end);
  void parseLoop(uint32_t header);
  void closeLoop(Block* block, Path* backEdges, const AbstractFrame& before, const AbstractFrame& inside);
  bool isWorthUnrolling(uint32_t header, float rounds) const;
  float roundsOf(uint32_t header) const;
  void parseBlock(uint32_t position);
  void mergeFrames(Path* paths);
  void jumpTo(uint32_t bci, AbstractFrame frame);

  // ---- Branches (branches.cpp) ----

  void branch(const Instruction& instruction, Comparison comparison);
  void parseSwitch(const Instruction& instruction);
  // Ends an instruction that has split into paths, each with its result.
  void finishInstruction(Path* outcomes, Type result);

  // ---- Leaving compiled code (exits.cpp) ----

  FrameState* captureState(Scope& scope, uint32_t depth);
  // For running the current instruction again.
  FrameState* stateBefore();
  // With its operands popped.
  FrameState* stateDuring(Scope& scope);
  FrameState* checkpoint();
  bool mayGuess(Reason reason) const { return compilation_.mayGuess(scope_->record, scope_->bci, reason); }
  Trap trapHere(Reason reason) const { return {scope_->method, static_cast<uint16_t>(scope_->bci), reason}; }
  void guess(const Comparison& comparison, Reason reason) { guess(comparison, trapHere(reason)); }
  void guess(const Comparison& comparison, Trap trap);
  void deoptimize(Trap trap, bool mayBecomeGuard = true);
  // If the comparison fails, the interpreter or else `thrower` throws.
  void check(const Comparison& comparison, Reason reason, const void* thrower, std::initializer_list<Node*> arguments);
  void checkNotNull(Node* object);
  Node* appendSafepoint(Node* node, bool resumesAfter);
  Node* appendCall(Node* call, Type result, bool resumesAfter);
  Node* newRuntimeCall(const void* function, std::initializer_list<Node*> arguments);
  // The first of these completes the instruction; after the second it could start again.
  Node* callRuntime(const void* function, Type result, std::initializer_list<Node*> arguments) {
    return appendCall(newRuntimeCall(function, arguments), result, true);
  }
  Node* askRuntime(const void* function, Type result, std::initializer_list<Node*> arguments) {
    return appendCall(newRuntimeCall(function, arguments), result, false);
  }
  bool isPruned(uint32_t handler) const;
  void throwException(Node* exception);
  void dispatchThrown();
  void rethrowInInterpreter(Node* exception, Trap trap);

  // ---- Simple instructions (bytecodes.cpp) ----

  void push(Node* value);
  Node* pop();
  void parseInstruction(const Instruction& instruction);
  void beginInstruction(uint32_t bci);
  void parseArithmetic(const Instruction& instruction);
  void parseComparison(const Instruction& instruction);
  void parseCondition(const Instruction& instruction);
  void shuffleStack(Opcode opcode);
  void loadConstant(const Instruction& instruction);

  // ---- Instructions on objects (objects.cpp) ----

  // For an instruction whose names are not resolved: leaves it to the interpreter, or else to the runtime.
  void parseUnlinked(Type result, uint32_t operands);
  // False if that has ended the path.
  bool requireInitialized(Class* type);
  void accessField(const Instruction& instruction);
  Node* readField(Node* holder, const Field* field);
  Node* constantAt(Object* object, size_t offset, Type type);
  Node* mirrorOf(const Class* type) { return compilation_.objectConstant(type->mirror()); }
  void checkBounds(Node* index, Node* length);
  void loadElement(Type type);
  void storeElement(Type type);
  void checkStorable(Node* array, Node* value);
  void parseAllocation(const Instruction& instruction);
  void allocateReceiver(const Instruction& instruction);
  Node* allocate(Op op, Class* type, std::initializer_list<Node*> inputs = {});
  void parseTypeTest(const Instruction& instruction);
  const interp::TypeProfile* typeProfile() const;
  Path* branchOffNull(Node* object);
  void guessClassForTest(Node* object, const Class* type);
  void testInstance(Node* object, Class* type, Path*& outcomes);
  void lock(Node* object, bool resumesAfter);
  void unlock(Node* object);

  // ---- Calls (calls.cpp). Each of these ends the path, and adds to `outcomes` those that return. ----

  void parseInvoke(const Instruction& instruction);
  void invokeUnlinked(const Instruction& instruction);
  Arguments popArguments(uint32_t count, Node* appendix);
  void callVirtual(Method* resolved, Class* receiverCheck, Arguments arguments, Path*& outcomes);
  Method* bindByHierarchy(Method* resolved, Node* receiver);
  void callProfiledReceivers(Method* resolved, Class* receiverCheck, Arguments arguments, Path*& outcomes);
  void checkReceiver(Node* receiver, Class* interface);
  void callPrimitive(Method* primitive, Arguments arguments, Path*& outcomes);
  void callDirect(Method* method, Arguments arguments, Path*& outcomes);
  Node* newCall(Dispatch dispatch, Method* method, Arguments arguments, Node* target);
  void emitCall(Dispatch dispatch, Method* method, Arguments arguments, Node* target, Path*& outcomes);

  // ---- Inlining (inlining.cpp) ----

  struct Verdict {
    bool inlines;
    const char* reason;
  };
  Verdict judgeInlining(MethodRecord& callee, float frequency) const;
  void logInlining(const Method* callee, Verdict verdict);
  void inlineMethod(MethodRecord& callee, Arguments arguments, Path*& outcomes);

  // ---- Methods that the compiler knows (builtins.cpp, intrinsics.cpp). False means: call it after all. ----

  bool callBuiltin(Builtin builtin, Method* method, Arguments arguments, Path*& outcomes);
  bool callClassBuiltin(Builtin builtin, Arguments arguments, Path*& outcomes);
  Class* classOfMirror(const Node* mirror) const;
  Node* classNamedBy(Node* mirror);
  bool newArrayOf(Node* mirror, Node* length, Path*& outcomes);
  Node* box(Class* type, Node* value);
  Node* allocateLike(Class* supertype, Node* arrayClass, Node* length);
  Node* cloneObject(Node* original);
  void registerIfFinalizable(Node* object, Path*& outcomes);
  bool callIntrinsic(const interp::Intrinsic& intrinsic, Method* method, Arguments arguments, Path*& outcomes);
  bool copyPrimitives(Arguments arguments, Path*& outcomes);
  bool callLeaf(const interp::Intrinsic& intrinsic, Method* method, Arguments arguments, Path*& outcomes);
  Node* appendLeafCall(const void* function, Type result, Arguments arguments);
  Node* accessUnsafely(const interp::Intrinsic& intrinsic, Type result, Arguments arguments);

  Scope* scope_ = nullptr;
  size_t interpretedBytes_ = 0;  // of the scopes that are open
  size_t stateValues_ = 0;       // in all frame states
  uint32_t nesting_ = 0;
  uint32_t parsedInlined_ = 0;  // bytes
  float entries_ = 1;           // how often the compiled method has been entered, as far as it matters
  bool isPeeling_ = false;      // the loops around the entry have not been opened yet
  bool callsJava_ = false;
};

inline Access accessOf(const Field* field) {
  return {lowAddress(field), static_cast<int32_t>(field->offset), field->type};
}

// The probability given to a path that has never run, or that throws.
constexpr float kRarely = 1e-4F;
constexpr float kRoundsWithoutProfile = 10;

// A probability from counts, which is never quite 0 or 1.
constexpr float shareOf(float count, float total) { return (count + 0.25F) / (total + 0.5F); }

template <typename Function>
const void* addressOf(Function* function) {
  return reinterpret_cast<const void*>(function);
}

}  // namespace tosca::jit
