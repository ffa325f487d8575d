// Switches, and the jump tables and floating-point constants that follow the code.
#include "jit/backend/code_generator.h"

namespace tosca::jit {

namespace {

// A jump through a table is predicted worse than a compare, and fewer ranges take only two compares.
constexpr size_t kFewestTableRanges = 5;
// A table has an entry for each key, so a sparser one is mostly waste.
constexpr int64_t kMostKeysPerRange = 8;

}  // namespace

// A binary search, down to stretches that are dense enough for a table. The key is known to lie in one of `ranges`, so
// the first and the last are open-ended. If `isLast`, the next block follows this code.
void CodeGenerator::emitSwitch(const Node* node, std::span<const SwitchRange> ranges, bool isLast) {
  auto targetOf = [&](const SwitchRange& range) { return node->block->successors[range.successor]; };
  auto finishWith = [&](const SwitchRange& range) {
    if (isLast) {
      jumpTo(targetOf(range));
    } else {
      as_.jmp(labelOf(targetOf(range)));
    }
  };
  if (ranges.size() == 1) return finishWith(ranges[0]);
  Gp key = inputRegister(node, 0);
  int64_t keys = int64_t{ranges.back().low} - ranges[1].low;  // between the first range and the last
  bool hasOneOutside = ranges.front().successor == ranges.back().successor;
  if (ranges.size() == 3 && keys == 1 && hasOneOutside) {  // one key, and the default around it
    as_.cmp(key, ranges[1].low);
    as_.je(labelOf(targetOf(ranges[1])));
    return finishWith(ranges[0]);
  }
  if (ranges.size() >= kFewestTableRanges && keys <= kMostKeysPerRange * static_cast<int64_t>(ranges.size())) {
    Gp index = temporary(node, 0);
    Gp table = temporary(node, 1);
    if (!hasOneOutside) {
      as_.cmp(key, ranges[1].low);
      as_.jl(labelOf(targetOf(ranges[0])));
    }
    // Taken as unsigned, a key below the table is above it, so one compare does for both ends.
    as_.lea(index.r32(), x86::ptr(key.r64(), static_cast<int32_t>(-int64_t{ranges[1].low})));
    as_.cmp(index.r32(), keys);
    as_.jae(labelOf(targetOf(ranges.back())));
    tables_.add({as_.newLabel(), node, ranges.subspan(1)});
    as_.lea(table, x86::ptr(tables_.back().label));
    as_.mov(index.r32(), x86::dword_ptr(table, index, 2));
    as_.jmp(index);
    return;
  }
  size_t half = ranges.size() / 2;
  bool isUpperOne = ranges.size() - half == 1;
  Label upper = isUpperOne ? labelOf(targetOf(ranges[half])) : as_.newLabel();
  as_.cmp(key, ranges[half].low);
  as_.jge(upper);
  emitSwitch(node, ranges.first(half), isLast && isUpperOne);
  if (isUpperOne) return;
  as_.bind(upper);
  emitSwitch(node, ranges.subspan(half), isLast);
}

void CodeGenerator::emitTables() {
  for (const VectorConstant& constant : vectorConstants_) {
    as_.align(asmjit::AlignMode::kData, constant.bits.size());
    as_.bind(constant.label);
    as_.embed(constant.bits.data(), constant.bits.size());
  }
  for (const Table& table : tables_) {
    as_.align(asmjit::AlignMode::kData, sizeof(Value));
    as_.bind(table.label);
    if (table.node->isConstant()) as_.dq(table.node->bits);
    for (size_t i = 0; i + 1 < table.ranges.size(); i++) {
      Label target = labelOf(table.node->block->successors[table.ranges[i].successor]);
      for (int32_t key = table.ranges[i].low; key < table.ranges[i + 1].low; key++) {
        as_.embedLabel(target, sizeof(uint32_t));
      }
    }
  }
}

}  // namespace tosca::jit
