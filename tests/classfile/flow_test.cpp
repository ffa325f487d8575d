#include "runtime/classfile/flow.h"

#include <gtest/gtest.h>

#include <random>

#include "runtime/classfile/instruction.h"
#include "tests/classfile/class_builder.h"

namespace tosca::classfile {
namespace {

using enum Opcode;

uint64_t maskOf(const LocalSet& locals) {
  uint64_t mask = 0;
  locals.forEach([&](uint32_t local) { mask |= uint64_t{1} << local; });
  return mask;
}

TEST(Blocks, FindsLoopsHandlersAndDeadCode) {
  ClassBuilder c;
  Code code = c.codeOf({.code = {kNop, kIload0, kIfeq, u2(6), kGoto, u2(-4), kReturn, kAthrow, kReturn},
                        .handlers = {handler(1, 5, 9), handler(0, 9, 9)}});
  Blocks blocks(code);
  ASSERT_EQ(blocks.size(), 6U);
  EXPECT_EQ(std::vector(blocks.reversePostOrder().begin(), blocks.reversePostOrder().end()),
            (std::vector{0U, 1U, 2U, 3U, 4U}));
  EXPECT_TRUE(blocks.at(2).isLoopHeader);
  EXPECT_EQ(blocks.at(2).predecessorCount, 2U);
  EXPECT_EQ(blocks.at(2).successors[0], 2U);
  EXPECT_EQ(blocks.handlersOf(blocks.at(2)), (std::vector{0U, 1U}));
  EXPECT_TRUE(blocks.at(9).isHandler);
  EXPECT_FALSE(blocks.at(9).isLoopHeader);
  EXPECT_FALSE(blocks.at(10).isReachable());
}

// The definitions, applied to single instructions until nothing changes.
struct PlainFlow {
  std::vector<uint64_t> live;
  std::vector<uint64_t> references;
  std::vector<bool> isReached;

  PlainFlow(const Code& code, uint64_t parameters)
      : live(code.size()), references(code.size(), UINT64_MAX), isReached(code.size()) {
    references[0] = parameters;
    isReached[0] = true;
    for (bool hasChanged = true; hasChanged;) {
      PlainFlow before = *this;
      for (Instruction instruction : Instructions(code)) {
        if (isReached[instruction.bci()]) visit(code, instruction);
      }
      hasChanged = before.live != live || before.references != references || before.isReached != isReached;
    }
  }

  void visit(const Code& code, Instruction instruction) {
    const OpcodeInfo& info = instruction.info();
    uint32_t bci = instruction.bci();
    uint64_t stored = info.storesLocal() ? 1 << instruction.local() : 0;
    uint64_t after = info.type == Type::kReference ? references[bci] | stored
                                                   : references[bci] & ~(stored * (isWide(info.type) ? 3 : 1));
    auto edge = [&](uint32_t target, uint64_t held, uint64_t killed) {
      isReached[target] = true;
      references[target] &= held;
      live[bci] |= live[target] & ~killed;
    };
    if (info.loadsLocal()) live[bci] |= 1 << instruction.local();
    if (info.fallsThrough()) edge(instruction.nextBci(), after, stored);
    instruction.forEachTarget([&](uint32_t target) { edge(target, after, stored); });
    for (const ExceptionHandler& entry : code.handlers) {
      if (entry.covers(bci)) edge(entry.handler, references[bci], 0);
    }
  }
};

// Every instruction is padded to three bytes, so that any multiple of three can be a target.
MethodSpec randomMethod(std::mt19937& random) {
  MethodSpec method{.descriptor = "(LA;JLA;)V"};
  size_t count = 2 + random() % 120;
  bool isStraight = random() % 4 == 0;
  for (size_t i = 0; i + 1 < count; i++) {
    constexpr Opcode kChoices[] = {kAstore, kAstore, kIstore, kLstore, kAload, kIload, kIfeq, kIfeq, kGoto};
    Opcode opcode = kChoices[random() % (isStraight ? 6 : 9)];
    method.code += infoOf(opcode).isBranch() ? Blob{opcode, u2(3 * (random() % count - i))}
                                             : Blob{kNop, opcode, static_cast<int>(random() % 7)};
  }
  method.code += {kNop, kNop, kReturn};
  for (size_t i = random() % 6; i > 0; i--) {
    size_t start = random() % count;
    method.handlers.push_back(handler(3 * start, 3 * (start + 1 + random() % (count - start)), 3 * (random() % count)));
  }
  return method;
}

TEST(Flow, AgreesWithTheDefinitionsOnRandomCode) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; round++) {
    ClassBuilder c;
    Code code = c.codeOf(randomMethod(random));
    PlainFlow expected(code, 0b1001);
    Blocks blocks(code);
    Liveness liveness(code);
    ReferenceMaps maps(code, c.file->methods[0]);
    for (Instruction instruction : Instructions(code)) {
      uint32_t bci = instruction.bci();
      ASSERT_EQ(blocks.at(bci).isReachable(), expected.isReached[bci]);
      if (!expected.isReached[bci]) continue;
      ASSERT_EQ(maskOf(liveness.at(bci)), expected.live[bci]) << round << " at " << bci;
      ASSERT_EQ(maskOf(maps.at(bci)), expected.references[bci]) << round << " at " << bci;
    }

    std::vector<bool> isLoopHeader(blocks.size());
    for (uint32_t index : blocks.reversePostOrder()) {
      std::vector<uint32_t> covering;
      std::vector<uint32_t> targets(blocks[index].successors.begin(), blocks[index].successors.end());
      for (uint32_t i = 0; i < code.handlers.size(); i++) {
        if (!code.handlers[i].covers(blocks[index].start)) continue;
        covering.push_back(i);
        targets.push_back(blocks.blockOfHandler(i).index);
      }
      ASSERT_EQ(blocks.handlersOf(blocks[index]), covering);
      for (uint32_t target : targets) {
        if (blocks[target].order <= blocks[index].order) isLoopHeader[target] = true;
      }
    }
    for (const Block& block : blocks) ASSERT_EQ(block.isLoopHeader, isLoopHeader[block.index]);
  }
}

TEST(Flow, CopesWithThousandsOfLocalsAndNestedHandlers) {
  constexpr uint32_t kLocals = 6000;
  MethodSpec method{.maxLocals = 65535};
  for (uint32_t i = 0; i < kLocals; i++) {
    method.code += {kAconstNull, kWide, kAstore, u2(10 * i)};
    method.handlers.push_back(handler(5 * i, 10 * kLocals - 5 * i, 10 * kLocals + 1));
  }
  for (uint32_t i = 0; i < kLocals; i++) method.code += {kWide, kAload, u2(10 * i), kPop};
  method.code += {kReturn, kAthrow};
  ClassBuilder c;
  Code code = c.codeOf(method);
  for (const LocalSet& locals :
       {Liveness(code).at(5 * kLocals), ReferenceMaps(code, c.file->methods[0]).at(5 * kLocals)}) {
    uint32_t count = 0;
    locals.forEach([&](uint32_t local) { EXPECT_EQ(local, 10 * count++); });
    EXPECT_EQ(count, kLocals);
  }
}

}  // namespace
}  // namespace tosca::classfile
