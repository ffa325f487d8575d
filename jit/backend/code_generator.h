// Emits each node through the templates, with the registers that the plan gives it. What seldom runs goes out of line,
// after the method's blocks, so the hot path falls through every check.
//
//   #4 = Guard <u I2, I3          cmp esi, ebx
//                                 jae exit
//   #5 = Poll                     cmp [r15+pollRequested], 0
//                                 jne slow
//   Return I2             resume: mov eax, esi; pop rbp; ret
//                           slow: call poll; jmp resume
//                           exit: call deoptimise
//
// It decides nothing about registers, and changes only those that needsOf() has declared, and kScratchVector. Each
// place where the frame can be seen by the runtime gets a deoptimisation point (code/metadata.h).
#pragma once

#include "interp/shared/templates/macro_assembler.h"
#include "jit/backend/metadata_writer.h"
#include "jit/backend/top_guesses.h"
#include "jit/code/compiled_code.h"
#include "jit/code/stubs.h"
#include "jit/graph/vector_program.h"
#include "jit/registers/operands.h"

namespace tosca::jit {

namespace x86 = interp::x86;
using interp::CondCode;
using interp::Gp;
using interp::Imm;
using interp::kFrame;
using interp::kThread;
using interp::Label;
using interp::Mem;
using interp::Operand;
using interp::Xmm;

constexpr x86::Gpq kTarget = x86::gpq(kTargetRegister);
constexpr x86::Gpq kReceiverClass = x86::gpq(kClassRegister);

// A place in Thread::extraArguments.
Mem extraArgument(size_t index);

struct VectorConstant {
  Label label;
  VectorBits bits;
};

class CodeGenerator {
 public:
  CodeGenerator(const Compilation& compilation, const Plan& plan, CompiledCode& code, BitSpan usedObjects);

  bool run();

 private:
  // These two come after the blocks.
  struct SlowPathEntry {
    const Node* node;
    Label entry;
    Label resume;
  };
  struct Exit {
    const Node* node;
    Label entry;
    PointKind kind;
  };
  // Points are written last, once all the labels are bound.
  struct PendingPoint {
    uint32_t pcOffset;
    const Node* node;
    PointKind kind;
  };
  // A move, with its registers and slots numbered alike.
  struct Transfer {
    const Node* value;
    int32_t from;  // a register, kRegisterCount plus a slot, or kConstant
    int32_t to;
  };
  static constexpr int32_t kConstant = -1;
  // A register or a slot, and the transfers that have yet to use it.
  struct Place {
    uint32_t readers;
    const Transfer* writer;
  };

  // ---- Blocks and control (code_generator.cpp) ----

  void emitPrologue();
  void emitBlocks();
  bool needsFrame() const;
  void skipEmptyBlocks();
  void alignLoop(const Block* first, const Block* previous);
  void emitBlock(const Block* block);
  void emitNode(const Node* node);
  void emitGoto(const Block* block);
  void emitBranch(const Node* node);
  void emitLeaving(const Node* node);
  void failNowAndThen(const Node* node);
  Label labelOf(const Block* block);
  void jumpTo(const Block* block);
  // Goes to `target` if the node's comparison comes out as `outcome`.
  void jumpIf(const Node* test, bool outcome, const Label& target);

  // ---- Where the code came from (report.cpp) ----

  void beginPositions();
  void notePosition(const Origin& origin);
  void fillReport(CompilationReport& report) const;

  // ---- Switches and tables (emit_switches.cpp) ----

  void emitSwitch(const Node* node, std::span<const SwitchRange> ranges, bool isLast);
  void emitTables();

  // ---- Calls (emit_calls.cpp) ----

  void emitCall(const Node* node);
  void passArguments(const Node* node, uint32_t firstRegister, bool hasTarget);
  void callDirectly(const Node* call);
  void findCallee(const Node* call);

  // ---- Slow paths, exits and deoptimisation points (emit_slow_paths.cpp) ----

  void emitOutOfLine();
  void checkForNewPeak();
  Label addExit(const Node* node, PointKind kind);
  SlowPathEntry addSlowPath(const Node* node);
  Operand guessBufferTop(const Node* allocation);
  void emitSlowPath(const SlowPathEntry& slowPath);
  void callSlowPath(const Node* node, SlowPath path, const Operand& first = {}, const Operand& second = {});
  void addPoint(const Node* node, PointKind kind);
  void padForPatch();
  void writePoints();

  // ---- Values (emit_values.cpp) ----

  void emitArithmetic(const Node* node);
  // Sets the flags, and returns the condition under which the comparison holds.
  CondCode emitComparison(const Node* node);
  void emitSelect(const Node* node);
  void emitIntrinsic(const Node* node);
  void emitLoad(const Node* node);
  void emitStore(const Node* node);
  void emitAtomic(const Node* node);
  void emitCount(const Node* node);
  bool isTight(const Loop* loop) const;
  void emitPoll(const Node* node, const Label& slow);
  void emitWithSlowPath(const Node* node);
  Operand classOperand(const Node* allocation);
  void emitAllocation(const Node* node);

  // ---- Vectors (emit_vectors.cpp) ----

  void emitVectorRounds(const Node* node);

  // ---- Operands and moves (emit_moves.cpp) ----

  static x86::Reg registerOf(Register reg, Type type);
  x86::Reg result(const Node* node) const { return registerOf(plan_.of(node).result, node->type); }
  Gp temporary(const Node* node, int index) const { return x86::gpq(plan_.of(node).temporaries[index]); }
  Operand input(const Node* node, uint32_t index);
  Gp inputRegister(const Node* node, uint32_t index) { return input(node, index).as<Gp>(); }
  // Of the node's access, whose base is that input.
  Mem addressOf(const Node* node, uint32_t base, uint32_t end);
  Mem memoryOf(const Node* value);
  int32_t placeOf(const Node* value, Register reg) const;
  Operand operandAt(int32_t place, Type type) const;
  void transfer(const Node* value, int32_t from, const Operand& to, bool mayUseScratch = true);
  void transferAll(List<Transfer> transfers);
  void storeIfWanted(const Node* value);

  const Compilation& compilation_;
  const Plan& plan_;
  CompiledCode& code_;
  BitSpan usedObjects_;
  const CompilerStubs& stubs_ = compilerStubs();
  interp::MacroAssembler as_;

  bool hasFrame_ = true;
  Label* labels_;                // by block
  const Block** destinations_;   // by block: itself, or where it leads if it is empty
  const Block* next_ = nullptr;  // the block that follows the current one
  Place* places_ = makeArray<Place>(kRegisterCount + plan_.slotCount);
  List<SlowPathEntry> slowPaths_;
  const TopGuesses topGuesses_{compilation_, plan_};
  List<SlowPathEntry> wrongGuesses_;
  SlowPathEntry newPeak_{};  // its labels are valid only if the prologue checks for one
  List<Exit> exits_;
  List<PendingPoint> points_;
  uint32_t lastReturnAddress_ = 0;  // an offset
  // Data that follows the code.
  struct Table {
    Label label;
    const Node* node;  // a constant, or a switch
    std::span<const SwitchRange> ranges;
  };
  List<Table> tables_;
  List<VectorConstant> vectorConstants_;
  // Where a node's code starts, if a report is wanted.
  struct Comment {
    uint32_t offset;
    const Node* node;
  };
  List<Comment> comments_;
};

}  // namespace tosca::jit
