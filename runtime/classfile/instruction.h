// Decoding verified bytecode. Instructions that differ only in how they encode an operand look alike here.
//
//   for (const Instruction& instruction : Instructions(code)) switch (instruction.opcode()) ...
#pragma once

#include <cstdint>
#include <string>

#include "runtime/classfile/class_file.h"
#include "runtime/classfile/opcodes.h"

namespace tosca::classfile {

struct SwitchCase {
  int32_t key;
  uint32_t target;
};

class Instruction {
 public:
  Instruction(const Code& code, uint32_t bci) : Instruction(code.bytes.data(), bci) {}
  Instruction(const uint8_t* code, uint32_t bci) : at_(code + bci), bci_(bci) {}

  uint32_t bci() const { return bci_; }
  uint32_t length() const {
    uint32_t fixed = OpcodeTable::kRows[*at_].length;
    return fixed != 0 ? fixed : variableLength();
  }
  uint32_t nextBci() const { return bci_ + length(); }
  Instruction next() const { return {at_ - bci_, nextBci()}; }

  // The normal form: iload_2 and wide iload are kIload, iconst_* and bipush are kSipush, ldc_w is kLdc (ldc2_w stays),
  // goto_w is kGoto. Never kWide.
  Opcode opcode() const { return info().normalForm; }
  // As written, but for a `wide` before it.
  Opcode rawOpcode() const { return static_cast<Opcode>(at_[isWide() ? 1 : 0]); }
  const OpcodeInfo& info() const { return infoOf(rawOpcode()); }
  bool isWide() const { return static_cast<Opcode>(*at_) == Opcode::kWide; }

  // Of a load, a store or iinc.
  uint32_t local() const {
    if (isWide()) return readU2(at_ + 2);
    return info().format == Format::kNone ? static_cast<uint32_t>(info().implicitOperand) : at_[1];
  }
  int32_t increment() const { return isWide() ? static_cast<int16_t>(readU2(at_ + 4)) : static_cast<int8_t>(at_[2]); }

  // Of kSipush, and of lconst_*, fconst_* and dconst_* as an int.
  int32_t constant() const {
    if (info().format == Format::kNone) return info().implicitOperand;
    return info().format == Format::kByte ? static_cast<int8_t>(at_[1]) : static_cast<int16_t>(readU2(at_ + 1));
  }

  uint16_t poolIndex() const { return static_cast<Opcode>(*at_) == Opcode::kLdc ? at_[1] : readU2(at_ + 1); }
  Type arrayType() const { return static_cast<Type>(at_[1]); }  // of newarray
  uint32_t dimensions() const { return at_[3]; }                // of multianewarray

  // Of a branch. Targets are bcis, not offsets.
  uint32_t target() const {
    if (info().format == Format::kWideBranch) return bci_ + readU4(at_ + 1);
    return bci_ + static_cast<uint32_t>(static_cast<int16_t>(readU2(at_ + 1)));
  }

  // Of either switch. The cases are in the order of their keys, and a tableswitch has at least one.
  uint32_t defaultTarget() const { return bci_ + switchWord(0); }
  uint32_t caseCount() const { return isTable() ? switchWord(2) - switchWord(1) + 1 : switchWord(1); }
  SwitchCase caseAt(uint32_t index) const {
    if (isTable()) return {static_cast<int32_t>(switchWord(1) + index), bci_ + switchWord(3 + index)};
    return {static_cast<int32_t>(switchWord(2 + 2 * index)), bci_ + switchWord(3 + 2 * index)};
  }

  // Calls visit(bci) for each place that it may jump to, repeats included. Falling through does not count.
  template <typename Visitor>
  void forEachTarget(Visitor visit) const {
    if (info().isBranch()) visit(target());
    if (!info().isSwitch()) return;
    visit(defaultTarget());
    for (uint32_t i = 0, count = caseCount(); i < count; i++) visit(caseAt(i).target);
  }

  // For listings: "iload_2", "ifeq 17", "getfield Point.x:I".
  std::string toString(const ConstantPool& pool) const;

 private:
  bool isTable() const { return static_cast<Opcode>(*at_) == Opcode::kTableswitch; }
  uint32_t switchPadding() const { return 4 - bci_ % 4; }  // the opcode included
  uint32_t switchWord(size_t index) const { return readU4(at_ + switchPadding() + 4 * index); }
  uint32_t variableLength() const {
    if (isWide()) return rawOpcode() == Opcode::kIinc ? 6 : 4;
    return switchPadding() + (isTable() ? 12 + 4 * caseCount() : 8 + 8 * caseCount());
  }

  const uint8_t* at_;
  uint32_t bci_;
};

// The instructions of a method, or those in [start, end).
class Instructions {
 public:
  struct Iterator {
    Instruction current;

    Instruction operator*() const { return current; }
    void operator++() { current = current.next(); }
    bool operator!=(uint32_t end) const { return current.bci() < end; }
  };

  explicit Instructions(const Code& code) : Instructions(code, 0, code.size()) {}
  Instructions(const Code& code, uint32_t start, uint32_t end) : first_(code, start), end_(end) {}

  Iterator begin() const { return {first_}; }
  uint32_t end() const { return end_; }

 private:
  Instruction first_;
  uint32_t end_;
};

// What an ldc, ldc_w or ldc2_w of this entry pushes.
Type typeOfConstant(const ConstantPool& pool, uint32_t index);

struct StackEffect {
  uint32_t popped = 0;  // in words
  Type pushed = Type::kVoid;
};
// Of any instruction but jsr, and those for applyShuffle().
StackEffect stackEffectOf(const ConstantPool& pool, Instruction instruction);

// "int", "boolean", and "object" for any reference.
const char* keywordOf(Type type);

}  // namespace tosca::classfile
