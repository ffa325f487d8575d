// Turns bytecode into requests to the builder, in one forward walk. The parser runs the method in the abstract: its
// frame holds nodes instead of values, and where paths meet, slots that differ get a phi. A call that is inlined is a
// nested walk. It knows what each bytecode means and what the profile says; what can be saved is the builder's
// business.
//
//   bytecode     stack       requests
//   aload_0      R1
//   getfield x   I3          #2 = Guard R1 != null; I3 = Load R1 .x
//   iload_1      I3, I4
//   iadd         I5          I5 = Add I3, I4
//
// Its invariant: between instructions, the frame has a node for each value that the interpreter's frame would hold
// there and could still read. So a frame state is a copy of it, and the interpreter can take over at any instruction.
// A block is parsed once all the paths into it have arrived, back edges apart.
#pragma once

#include "interp/tiering/feedback/profile.h"
#include "jit/builder/builder.h"
#include "jit/frontend/inlining_policy.h"
#include "runtime/classfile/instruction.h"
#include "runtime/linking/resolution.h"

namespace tosca::jit {

using classfile::Instruction;
using classfile::Opcode;

using Row = ContextProfile::Row;

// The ways out of an inlined method.
struct Endings {
  Path* returned = nullptr;  // each with the result as its value
  Path* thrown = nullptr;    // each with the exception
};

// One method being parsed: the one compiled, or one inlined into it.
struct Scope {
  Scope(CompilerRecord& parsed, FrameState* callingState, bool isCaught);

  bool isInlined() const { return caller != nullptr; }
  // Null or empty where nothing has been recorded.
  const interp::BranchProfile* branchAt(uint32_t at) const;
  std::span<const uint32_t> countersAt(uint32_t at, Row row) const;
  const interp::TypeProfile* typesHere() const { return profile != nullptr ? profile->typesAt(bci) : nullptr; }
  const MethodFlow::Block& block() const { return flow.blocks()[position]; }
  // Whether the block at `target`, a bci, lies outside the loop whose header has that position.
  bool isOutsideLoop(uint32_t header, uint32_t target) const;
  // Whether going to `target` leaves the innermost loop.
  bool leavesLoop(uint32_t target) const { return loopHeader >= 0 && isOutsideLoop(loopHeader, target); }

  CompilerRecord& record;
  Method* const method;
  FrameState* const caller;  // its state during the call
  const bool callerCatches;  // whether an exception that leaves it might go to a handler in this compilation
  const MethodFlow& flow;
  const classfile::Code code;
  const interp::Profile* const profile;     // or null
  const ContextProfile* counted = nullptr;  // newer than `profile`, if there is one
  bool isCountedHere = false;               // with these very callers
  ContextProfile* counting = nullptr;       // what this code counts into

  Path** waiting;          // at each block, the paths that have arrived there
  Path* thrown = nullptr;  // out of the current block, each with its exception as the value
  Endings endings;
  uint32_t position = 0;    // of the current block
  int32_t loopHeader = -1;  // the position of the innermost loop around it
  bool catches = false;     // whether an exception here might go to a handler in this compilation

  // Popping leaves a value in its place, and an instruction pushes only at its end. So until then, the frame can still
  // tell the state before the instruction.
  AbstractFrame frame;
  uint32_t bci = 0;
  uint32_t depthBefore = 0;  // of the stack, before the current instruction popped anything
  // These are made when they are first needed for the current instruction.
  FrameState* stateBefore = nullptr;
  FrameState* stateDuring = nullptr;
};

using Arguments = std::span<Node*>;

// Both ways in throw Bailout.
class Parser {
 public:
  explicit Parser(Builder& builder)
      : build_(builder), compilation_(builder.compilation()), graph_(compilation_.graph) {}

  // Builds the whole graph.
  void parseMethod();
  // Builds a call's body at the builder's place, and ends that path. `caller` is the state during the call.
  Endings parseCallee(CompilerRecord& callee, Arguments arguments, FrameState* caller, bool callerCatches);

 private:
  [[noreturn]] void bailOut(const char* reason) const { throw Bailout{reason, scope_->method}; }

  // ---- Entries and returns (methods.cpp) ----

  void enterCompiledMethod();
  void enterCompiledLoop();
  void beginMethod(Arguments arguments);
  void returnValue(Node* value);
  void releaseMethodLock();

  // ---- Counts by calling context (contexts.cpp) ----

  void enterContext();
  // Whether what has not happened here in so many runs may be left out, although it has happened for other callers.
  bool mayGuess(float runs);
  void count(uint32_t* counter);
  // In counting code: adds one to a counter of the current instruction's row.
  void count(Row row, uint32_t length, uint32_t index);
  void countReceiver(Node* receiver);
  struct Receivers {
    ReceiverCounts counts;
    std::optional<Reason> completeness;  // if no other class is expected: the speculation that says so
  };
  Receivers expectedReceivers();

  // ---- Blocks and loops (blocks.cpp) ----

  void parseBlocks(uint32_t first, uint32_t end);
  void parseLoop(uint32_t header);
  void checkLocksAtBackEdges(const Path* backEdges, const AbstractFrame& entry) const;
  float roundsOf(uint32_t header) const;
  void parseBlock(uint32_t position);
  // Returns the paths' value.
  Node* mergeFrames(Path* paths);
  void jumpTo(uint32_t bci);

  // ---- Branches (branches.cpp) ----

  // As the builder's, but the branch can become a guard if one side turns out to be an exit.
  Path* branchOff(const Comparison& comparison, float probability);
  void branch(const Instruction& instruction, Comparison comparison);
  std::span<float> runsOfCases(const Instruction& instruction) const;
  void parseSwitch(const Instruction& instruction);
  // Parses the instruction after the current one for each path whose result is a constant. Returns the other paths.
  Path* threadConstantResults(Path* outcomes);
  // Ends an instruction that has split into paths, each with its result.
  void finishInstruction(Path* outcomes, Type result);

  // ---- Leaving compiled code (exits.cpp) ----

  FrameState* captureState(const AbstractFrame& frame, uint32_t depth) const;
  // For running the current instruction again.
  FrameState* stateBefore();
  // With its operands popped.
  FrameState* stateDuring();
  void ensureResumePoint();
  void offerResumePoint(const Node* loaded);
  bool maySpeculate(Reason reason) { return compilation_.maySpeculate(scope_->record, scope_->bci, reason); }
  Trap trapHere(Reason reason) const { return scope_->record.trapAt(scope_->bci, reason); }
  // Goes on as if the comparison held, behind a guard.
  void speculate(const Comparison& comparison, Reason reason) { speculate(comparison, trapHere(reason)); }
  void speculate(const Comparison& comparison, Trap trap);
  void deoptimize(Trap trap, bool mayBecomeGuard = true);
  // If the comparison fails, the interpreter or else `thrower` throws.
  void check(const Comparison& comparison, Reason reason, const void* thrower, std::initializer_list<Node*> arguments);
  void checkNotNull(Node* object);
  // If the frame is deoptimised in it, the interpreter goes on after the instruction, or else runs it again.
  Node* appendSafepoint(Node* node, bool resumesAfter);
  Node* appendCall(Node* call, Type result, bool resumesAfter);
  Node* newRuntimeCall(const void* function, std::initializer_list<Node*> arguments);
  // The first of these completes the instruction; after the second it could start again.
  Node* callRuntime(const void* function, Type result, std::initializer_list<Node*> arguments) {
    return appendCall(newRuntimeCall(function, arguments), result, true);
  }
  Node* askRuntime(const void* function, Type result, std::initializer_list<Node*> arguments);

  // ---- Exceptions (handlers.cpp) ----

  bool isPruned(uint32_t handler);
  void exitIfExceptionsAreWanted();
  // The class of the exception that `thrower` makes, if making it can wait until it is needed.
  Class* deferrableExceptionOf(const void* thrower) const;
  // False if the native method must be called.
  bool fillInStackTrace(Node* throwable);
  void throwException(Node* exception);
  Path* branchToHandler(Node* exception, uint32_t handler);
  // Sends all that the current block has thrown to its handlers, or out of the method.
  void searchHandlers();
  void searchHandlersFor(Path* paths);
  void rethrowInInterpreter(Node* exception, Trap trap);

  // ---- Simple instructions (bytecodes.cpp) ----

  void push(Node* value);
  Node* pop();
  void parseInstruction(const Instruction& instruction);
  void beginInstruction(uint32_t bci);
  void accessLocal(const Instruction& instruction);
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
  // For Unsafe's plain get. Null unless the offset is that of a field which the object is known to have.
  Node* readFieldAt(Node* object, const Node* offset, Type type);
  void checkElement(Node* array, Node* index, Type type);
  void loadElement(Type type);
  void storeElement(Type type);
  void checkStorable(Node* array, Node* value);
  void parseAllocation(const Instruction& instruction);
  void allocateReceiver(const Instruction& instruction);
  Node* allocate(Op op, Class* type, std::initializer_list<Node*> inputs = {});
  void parseTypeTest(const Instruction& instruction);
  const interp::TypeProfile* typeProfile() const;
  Path* branchOffNull(Node* object);
  void speculateOnClass(Node* object, const Class* type);
  void testInstance(Node* object, Class* type, Path*& outcomes);
  void lock(Node* object, bool resumesAfter);
  void unlock(Node* object);

  // ---- Calls (calls.cpp). Each of these ends the path, and adds to `outcomes` those that return. ----

  void parseInvoke(const Instruction& instruction);
  void invokeUnlinked(const Instruction& instruction);
  Arguments popArguments(uint32_t count, Node* appendix);
  void callVirtual(Method* resolved, Class* receiverCheck, Arguments arguments, Path*& outcomes);
  void callProfiledReceivers(Method* resolved, Class* receiverCheck, Arguments arguments, Path*& outcomes);
  void checkReceiver(Node* receiver, Class* interface);
  void callPrimitive(Method* primitive, Arguments arguments, Path*& outcomes);
  void callDirect(Method* method, Arguments arguments, Path*& outcomes);
  Node* newCall(CallKind callKind, Method* method, Arguments arguments, Node* target);
  void emitCall(CallKind callKind, Method* method, Arguments arguments, Node* target, Path*& outcomes);
  void logCall(const Method* callee, Verdict verdict);
  void inlineMethod(CompilerRecord& callee, Arguments arguments, Path*& outcomes);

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
  struct LeafOutcome {
    Node* value;
    Comparison hasAnswered;
  };
  LeafOutcome appendLeafCall(const void* function, Type result, Arguments arguments, Traits traits = Traits::kNoTraits);
  Node* accessUnsafely(const interp::Intrinsic& intrinsic, Type result, Arguments arguments);

  Builder& build_;
  Compilation& compilation_;
  Graph& graph_;
  Scope* scope_ = nullptr;
  uint32_t mostNodes_ = UINT32_MAX;
  bool isPeeling_ = false;  // the loops around the entry have not been opened yet
  bool callsJava_ = false;
};

inline Access accessOf(const Field* field) {
  return {lowAddress(field), static_cast<int32_t>(field->offset), field->type};
}

// How many rounds a loop is taken to make if nothing is known: enough for its body to outweigh the code around it.
constexpr float kRoundsWithoutProfile = 10;

// The probability of a branch about which nothing is known.
constexpr float kEitherWay = 0.5F;

// A probability from counts. It is never quite 0 or 1, since what has not happened in a few runs may yet happen.
constexpr float shareOf(float count, float total) { return (count + 0.25F) / (total + 0.5F); }

template <typename Function>
const void* addressOf(Function* function) {
  return reinterpret_cast<const void*>(function);
}

}  // namespace tosca::jit
