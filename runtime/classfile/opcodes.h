// What there is to know about each opcode without looking at a method. The table itself is opcodes.def.
#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>

#include "runtime/base/java_type.h"

namespace tosca::classfile {

enum class Opcode : uint8_t {
#define OPCODE(enumerator, ...) enumerator,
#include "runtime/classfile/opcodes.def"
#undef OPCODE
};

// What follows the opcode in the code.
enum class Format : uint8_t {
  kNone,
  kByte,            // a signed constant
  kShort,           // a signed constant
  kLocal,           // one byte, or two after `wide`
  kIncrement,       // a local and a signed constant, each one byte, or two after `wide`
  kArrayType,       // a Type
  kPoolByte,        // a pool index of one byte
  kPool,            // a pool index
  kPoolDimensions,  // a pool index and one byte
  kPoolCall,        // a pool index and two redundant bytes
  kBranch,          // a signed offset of two bytes
  kWideBranch,      // of four bytes
  kSwitch,
  kWide,
};

// Of a whole instruction; 0 if it varies.
constexpr uint8_t lengthOf(Format format) {
  switch (format) {
    case Format::kNone: return 1;
    case Format::kByte:
    case Format::kLocal:
    case Format::kArrayType:
    case Format::kPoolByte: return 2;
    case Format::kShort:
    case Format::kIncrement:
    case Format::kPool:
    case Format::kBranch: return 3;
    case Format::kPoolDimensions: return 4;
    case Format::kPoolCall:
    case Format::kWideBranch: return 5;
    default: return 0;
  }
}

struct OpcodeInfo {
  static constexpr uint8_t kCanThrow = 1;  // returns can too: IllegalMonitorStateException
  static constexpr uint8_t kBranches = 2;  // has one target; switches do not count
  static constexpr uint8_t kStops = 4;     // never falls through
  static constexpr uint8_t kLoadsLocal = 8;
  static constexpr uint8_t kStoresLocal = 16;

  char name[16] = {};  // in place, so that the table needs no relocation
  Format format;
  uint8_t length;  // 0 for switches and `wide`
  uint8_t flags;
  Opcode normalForm;       // kIload for kIload2, kSipush for every int constant, kLdc for kLdcW, kGoto for kGotoW
  int8_t implicitOperand;  // the 2 of iload_2, iconst_2 and fconst_2
  // What it is about: the local's, the element's (kByte for baload), the constant's, the compared or returned value's,
  // a conversion's target. kVoid if nothing.
  Type type;
  // Whether the next three are known. They are not for ldc, field accesses, calls, multianewarray, pop, dup and swap.
  bool hasFixedEffect;
  uint8_t operandCount = 0;
  Type operands[3] = {};  // what it pops, the deepest first
  Type result = Type::kVoid;

  constexpr OpcodeInfo(std::string_view mnemonic, Format layout, std::string_view effect, char subject, uint8_t traits,
                       Opcode normal, int8_t implicit)
      : format(layout),
        length(lengthOf(layout)),
        flags(traits),
        normalForm(normal),
        implicitOperand(implicit),
        type(typeFromDescriptor(subject)),
        hasFixedEffect(effect != "?") {
    mnemonic.copy(name, mnemonic.size());
    if (!hasFixedEffect) return;
    for (; effect[operandCount] != '>'; operandCount++) {
      operands[operandCount] = typeFromDescriptor(effect[operandCount]);
    }
    if (effect.back() != '>') result = typeFromDescriptor(effect.back());
  }

  constexpr bool canThrow() const { return (flags & kCanThrow) != 0; }
  constexpr bool isBranch() const { return (flags & kBranches) != 0; }
  constexpr bool isSwitch() const { return format == Format::kSwitch; }
  constexpr bool fallsThrough() const { return (flags & kStops) == 0; }
  constexpr bool endsBlock() const { return (flags & (kBranches | kStops)) != 0; }
  // iinc does both.
  constexpr bool loadsLocal() const { return (flags & kLoadsLocal) != 0; }
  constexpr bool storesLocal() const { return (flags & kStoresLocal) != 0; }
};

struct OpcodeTable {
  static constexpr uint8_t kCanThrow = OpcodeInfo::kCanThrow, kBranches = OpcodeInfo::kBranches,
                           kStops = OpcodeInfo::kStops, kLoadsLocal = OpcodeInfo::kLoadsLocal,
                           kStoresLocal = OpcodeInfo::kStoresLocal;
  static constexpr OpcodeInfo kRows[] = {
#define OPCODE(enumerator, name, format, effect, type, flags, normalForm, implicitOperand) \
  {name, Format::format, effect, type, flags, Opcode::normalForm, implicitOperand},
#include "runtime/classfile/opcodes.def"
#undef OPCODE
  };
};

constexpr uint32_t kOpcodeCount = std::size(OpcodeTable::kRows);

constexpr const OpcodeInfo& infoOf(Opcode opcode) { return OpcodeTable::kRows[static_cast<uint8_t>(opcode)]; }
constexpr const char* nameOf(Opcode opcode) { return infoOf(opcode).name; }

// The specification numbers related instructions in a row, so the VM compares and subtracts opcodes.
static_assert(Opcode::kIload == Opcode{21} && Opcode::kPop == Opcode{87} && Opcode::kIadd == Opcode{96} &&
              Opcode::kIfeq == Opcode{153} && Opcode::kGetstatic == Opcode{178} && Opcode::kJsrW == Opcode{201});

constexpr bool isInvoke(Opcode opcode) { return opcode >= Opcode::kInvokevirtual && opcode <= Opcode::kInvokedynamic; }
constexpr bool invokesOnReceiver(Opcode opcode) {
  return isInvoke(opcode) && opcode != Opcode::kInvokestatic && opcode != Opcode::kInvokedynamic;
}
constexpr bool isReturn(Opcode opcode) { return opcode >= Opcode::kIreturn && opcode <= Opcode::kReturn; }
constexpr bool isFieldAccess(Opcode opcode) { return opcode >= Opcode::kGetstatic && opcode <= Opcode::kPutfield; }
constexpr bool isArrayLoad(Opcode opcode) { return opcode >= Opcode::kIaload && opcode <= Opcode::kSaload; }
constexpr bool isArrayStore(Opcode opcode) { return opcode >= Opcode::kIastore && opcode <= Opcode::kSastore; }
constexpr bool isStackShuffle(Opcode opcode) { return opcode >= Opcode::kPop && opcode <= Opcode::kSwap; }

// pop, dup and swap in one form, counted in JVM words: take `moved` words off the top and `skipped` more below them.
// A pop drops the moved words, a dup puts a copy of them under the skipped ones, and swap moves them there.
struct Shuffle {
  uint8_t moved;
  uint8_t skipped;
};

constexpr Shuffle shuffleOf(Opcode opcode) {
  constexpr Shuffle kShuffles[] = {{1, 0}, {2, 0}, {1, 0}, {1, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}, {1, 1}};
  return kShuffles[static_cast<int>(opcode) - static_cast<int>(Opcode::kPop)];
}

// Does it to a std::vector with one element for each word.
template <typename Stack>
void applyShuffle(Opcode opcode, Stack& stack) {
  auto [moved, skipped] = shuffleOf(opcode);
  if (opcode == Opcode::kPop || opcode == Opcode::kPop2) return stack.resize(stack.size() - moved);
  for (int i = 0; i < moved; i++) {
    auto word = stack[stack.size() - moved + i];
    stack.insert(stack.end() - moved - skipped, word);
  }
  if (opcode == Opcode::kSwap) stack.pop_back();
}

}  // namespace tosca::classfile
