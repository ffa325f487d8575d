// Each block is copied once for every chain of unfinished jsr calls under which it can run. In a copy it is known
// where a ret leads. A call also ends when the subroutine is left by a jump or an exception, which shows as the local
// with its return address being dead. The verifier checks the result, and that each ret finds the address assumed here.
//
// To separate stacks, a block is copied instead once for every operand stack with which it can be entered.
#include "runtime/classfile/subroutines.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "runtime/classfile/descriptor.h"
#include "runtime/classfile/flow.h"
#include "runtime/classfile/instruction.h"
#include "runtime/classfile/reader.h"

namespace tosca::classfile {

namespace {

constexpr uint32_t kLimit = 65535;         // of bytes, and of handlers
constexpr uint32_t kMostSteps = 1U << 22;  // far more than a result within those limits takes
constexpr uint32_t kUnknownLocal = UINT32_MAX;

[[noreturn]] void fail(const char* message) { refuse(Error::Kind::kVerifyError, message); }

// Conditions come in pairs of opposites.
Opcode negated(Opcode branch) {
  auto first = static_cast<int>(branch >= Opcode::kIfnull ? Opcode::kIfnull : Opcode::kIfeq);
  return static_cast<Opcode>(first + ((static_cast<int>(branch) - first) ^ 1));
}

class Inliner {
 public:
  // With a pool, it separates stacks.
  Inliner(const Code& code, const ConstantPool* pool) : code_(code), pool_(pool), blocks_(code), liveness_(code) {}

  Code run(Arena& arena) {
    copyOf(0, 0, {});
    while (!unexplored_.empty()) {
      Copy* copy = unexplored_.back();
      unexplored_.pop_back();
      explore(*copy);
    }
    // Jumps are written with the addresses of the round before, until those no longer move.
    while (!emitAll()) {
    }
    Code result = code_;
    result.bytes = arena.copy<uint8_t>(bytes_);
    result.originalBcis = arena.copy<uint16_t>(originalBcis_).data();
    result.handlers = arena.copy<ExceptionHandler>(buildHandlers());
    return result;
  }

 private:
  using Stack = std::vector<Type>;  // for each word; always empty unless stacks are separated

  // An unfinished jsr. Call 0 is the method itself.
  struct Call {
    uint32_t caller;
    uint32_t entry;
    uint32_t returnBci;
    uint32_t local;  // where the subroutine keeps its return address
  };

  struct Copy {
    uint32_t call = 0;
    const Block* block = nullptr;
    const Stack* stack = nullptr;      // at its start
    std::vector<const Copy*> targets;  // in the order of Instruction::forEachTarget()
    const Copy* fallThrough = nullptr;
    std::vector<std::pair<uint16_t, const Copy*>> handlers;  // catch type and handler
    uint32_t start = 0;
    uint32_t end = 0;    // before any jump that stands for falling through
    bool isFar = false;  // its jumps need 32-bit offsets
  };

  [[noreturn]] void failAsTooLarge() const {
    fail(pool_ == nullptr ? "Method exceeds 65535 bytes or handlers once its subroutines are inlined"
                          : "Method exceeds 65535 bytes or handlers once it is copied for each stack that holds a top");
  }

  void spend(size_t steps) {
    steps_ += steps;
    if (steps_ > kMostSteps) failAsTooLarge();
  }

  const Copy* copyOf(uint32_t call, uint32_t bci, const Stack& stack) {
    spend(stack.size());
    auto [entry, isNew] = copies_.try_emplace({call, bci, stack});
    Copy& copy = entry->second;
    if (isNew) {
      if (copies_.size() > kLimit) failAsTooLarge();
      copy.call = call;
      copy.block = &blocks_.at(bci);
      copy.stack = &std::get<Stack>(entry->first);
      unexplored_.push_back(&copy);
    }
    return &copy;
  }

  // Where an edge leads, leaving behind the calls that can no longer return.
  const Copy* follow(uint32_t call, uint32_t bci, const Stack& stack = {}) {
    if (bci == code_.size()) fail("Falling off the end of the code");
    spend(1);
    for (; calls_[call].local != kUnknownLocal && !liveness_.isLive(calls_[call].local, bci); spend(1)) {
      call = calls_[call].caller;
    }
    return copyOf(call, bci, stack);
  }

  const Copy* enter(uint32_t caller, Instruction jsr) {
    Instruction first(code_, jsr.target());
    if (first.opcode() == Opcode::kPop) return follow(caller, first.bci());
    for (uint32_t call = caller; call != 0; call = calls_[call].caller, spend(1)) {
      if (calls_[call].entry == first.bci()) fail("Recursive call to jsr entry");
    }
    uint32_t local = first.opcode() == Opcode::kAstore ? first.local() : kUnknownLocal;
    calls_.push_back({caller, first.bci(), jsr.nextBci(), local});
    return copyOf(static_cast<uint32_t>(calls_.size() - 1), first.bci(), {});
  }

  // A ret may end several calls at once.
  const Copy* leave(uint32_t innermost, Instruction ret) {
    for (uint32_t local : {ret.local(), kUnknownLocal}) {
      for (uint32_t call = innermost; call != 0; call = calls_[call].caller, spend(1)) {
        if (calls_[call].local == local) return follow(calls_[call].caller, calls_[call].returnBci);
      }
    }
    fail("Illegal return from subroutine");
  }

  Stack stackAfter(const Copy& copy) {
    Stack stack = *copy.stack;
    if (pool_ == nullptr) return stack;
    spend(copy.block->end - copy.block->start);
    for (Instruction instruction : Instructions(code_, copy.block->start, copy.block->end)) {
      if (isStackShuffle(instruction.opcode())) {
        applyShuffle(instruction.opcode(), stack);
      } else {
        auto [popped, pushed] = stackEffectOf(*pool_, instruction);
        stack.resize(stack.size() - popped);
        stack.insert(stack.end(), wordsOf(pushed), computationalType(pushed));
      }
    }
    return stack;
  }

  void explore(Copy& copy) {
    const Stack thrown(pool_ != nullptr ? 1 : 0, Type::kReference);
    for (uint32_t index : blocks_.handlersOf(*copy.block)) {
      const ExceptionHandler& entry = code_.handlers[index];
      copy.handlers.emplace_back(entry.catchTypeIndex, follow(copy.call, entry.handler, thrown));
    }
    Instruction last(code_, copy.block->lastBci);
    if (last.opcode() == Opcode::kJsr) {
      copy.targets.push_back(enter(copy.call, last));
    } else if (last.opcode() == Opcode::kRet) {
      copy.targets.push_back(leave(copy.call, last));
    } else {
      Stack stack = stackAfter(copy);
      last.forEachTarget([&](uint32_t target) { copy.targets.push_back(follow(copy.call, target, stack)); });
      if (last.info().fallsThrough()) copy.fallThrough = follow(copy.call, copy.block->end, stack);
    }
  }

  uint32_t position() const { return static_cast<uint32_t>(bytes_.size()); }

  void emit(uint32_t value, int byteCount) {
    while (byteCount-- > 0) bytes_.push_back(static_cast<uint8_t>(value >> 8 * byteCount));
  }
  void emit(Opcode opcode) { bytes_.push_back(static_cast<uint8_t>(opcode)); }

  // Returns whether the result is final.
  bool emitAll() {
    bytes_.clear();
    originalBcis_.clear();
    bool hasMoved = false;
    outOfReach_.clear();
    for (auto entry = copies_.begin(); entry != copies_.end();) {
      Copy& copy = entry->second;
      hasMoved |= std::exchange(copy.start, position()) != position();
      for (Instruction instruction : Instructions(code_, copy.block->start, copy.block->end)) {
        emitInstruction(copy, instruction);
        originalBcis_.resize(position(), static_cast<uint16_t>(instruction.bci()));
      }
      copy.end = position();
      const Copy* next = ++entry == copies_.end() ? nullptr : &entry->second;
      if (copy.fallThrough != nullptr && copy.fallThrough != next) emitJump(copy, Opcode::kGoto, *copy.fallThrough);
      originalBcis_.resize(position(), static_cast<uint16_t>(copy.block->lastBci));
      if (position() > kLimit) failAsTooLarge();
    }
    spend(position());
    if (hasMoved) return false;
    for (Copy* copy : outOfReach_) copy->isFar = true;
    return outOfReach_.empty();
  }

  void emitInstruction(Copy& copy, Instruction instruction) {
    Opcode opcode = instruction.opcode();
    if (opcode == Opcode::kJsr) emit(Opcode::kAconstNull);
    if (opcode == Opcode::kJsr || opcode == Opcode::kRet) {
      emitJump(copy, Opcode::kGoto, *copy.targets[0]);
    } else if (instruction.info().isBranch()) {
      emitJump(copy, opcode, *copy.targets[0]);
    } else if (instruction.info().isSwitch()) {
      emitSwitch(copy, instruction);
    } else {
      for (uint8_t byte : code_.bytes.subspan(instruction.bci(), instruction.length())) bytes_.push_back(byte);
    }
  }

  void emitJump(Copy& from, Opcode opcode, const Copy& target) {
    if (from.isFar && opcode != Opcode::kGoto) {
      emit(negated(opcode));
      emit(lengthOf(Format::kBranch) + lengthOf(Format::kWideBranch), 2);
    }
    uint32_t offset = target.start - position();
    if (!from.isFar && static_cast<int32_t>(offset) != static_cast<int16_t>(offset)) outOfReach_.push_back(&from);
    emit(from.isFar ? Opcode::kGotoW : opcode);
    emit(offset, from.isFar ? 4 : 2);
  }

  void emitSwitch(const Copy& copy, Instruction instruction) {
    uint32_t bci = position();
    uint32_t count = instruction.caseCount();
    bool isTable = instruction.opcode() == Opcode::kTableswitch;
    emit(instruction.opcode());
    while (position() % 4 != 0) emit(0, 1);
    emit(copy.targets[0]->start - bci, 4);
    if (isTable) emit(instruction.caseAt(0).key, 4);
    emit(isTable ? instruction.caseAt(count - 1).key : count, 4);
    for (uint32_t i = 0; i < count; i++) {
      if (!isTable) emit(instruction.caseAt(i).key, 4);
      emit(copy.targets[i + 1]->start - bci, 4);
    }
  }

  std::vector<ExceptionHandler> buildHandlers() const {
    std::vector<ExceptionHandler> table;
    const Copy* previous = nullptr;
    for (const auto& [key, copy] : copies_) {
      if (previous != nullptr && previous->end == copy.start && previous->handlers == copy.handlers) {
        for (ExceptionHandler& entry : std::span(table).last(copy.handlers.size())) entry.end = copy.end;
      } else {
        for (auto [type, handler] : copy.handlers) table.push_back({copy.start, copy.end, handler->start, type});
      }
      if (table.size() > kLimit) failAsTooLarge();
      previous = &copy;
    }
    return table;
  }

  const Code& code_;
  const ConstantPool* pool_;
  Blocks blocks_;
  Liveness liveness_;  // as if every jsr both jumped and fell through
  std::vector<Call> calls_{{0, 0, 0, kUnknownLocal}};
  // By call, bci and stack, which is also their order in the result.
  std::map<std::tuple<uint32_t, uint32_t, Stack>, Copy> copies_;
  std::vector<Copy*> unexplored_;
  std::vector<Copy*> outOfReach_;
  std::vector<uint8_t> bytes_;
  std::vector<uint16_t> originalBcis_;
  size_t steps_ = 0;
};

InlineResult copyBlocks(const Code& code, const ConstantPool* pool, Arena& arena) {
  try {
    return {Inliner(code, pool).run(arena), std::nullopt};
  } catch (Error& error) {
    return {code, std::move(error)};
  }
}

}  // namespace

bool usesSubroutines(const ClassFile& file, const Code& code) {
  if (file.majorVersion >= 51) return false;
  for (Instruction instruction : Instructions(code)) {
    if (instruction.opcode() == Opcode::kJsr || instruction.opcode() == Opcode::kRet) return true;
  }
  return false;
}

InlineResult inlineSubroutines(const Code& code, Arena& arena) { return copyBlocks(code, nullptr, arena); }

InlineResult separateStacks(const ConstantPool& pool, const Code& code, Arena& arena) {
  return copyBlocks(code, &pool, arena);
}

}  // namespace tosca::classfile
