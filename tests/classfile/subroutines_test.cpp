#include "runtime/classfile/subroutines.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "runtime/classfile/instruction.h"
#include "tests/classfile/class_builder.h"
#include "tests/classfile/class_set.h"

namespace tosca::classfile {
namespace {

using enum Opcode;

// Runs the few instructions that these tests use, and returns each `bipush` that it passes.
std::vector<int> run(const Code& code) {
  std::vector<int> trace;
  std::vector<int> stack;
  std::vector<int> locals(code.maxLocals);
  auto pop = [&] {
    int top = stack.back();
    stack.pop_back();
    return top;
  };
  for (Instruction at(code, 0); at.opcode() != kReturn;) {
    uint32_t next = at.nextBci();
    if (at.rawOpcode() == kBipush) trace.push_back(at.constant());
    switch (at.opcode()) {
      case kSipush: stack.push_back(at.constant()); break;
      case kAconstNull: stack.push_back(0); break;
      case kPop: pop(); break;
      case kIload: stack.push_back(locals[at.local()]); break;
      case kIstore:
      case kAstore: locals[at.local()] = pop(); break;
      case kIinc: locals[at.local()] += at.increment(); break;
      case kIfeq: next = pop() == 0 ? at.target() : next; break;
      case kIfne: next = pop() != 0 ? at.target() : next; break;
      case kLookupswitch: next = pop() == at.caseAt(0).key ? at.caseAt(0).target : at.defaultTarget(); break;
      case kJsr: stack.push_back(static_cast<int>(next)); [[fallthrough]];
      case kGoto: next = at.target(); break;
      case kRet: next = locals[at.local()]; break;
      case kAthrow:
        stack = {0};
        next = std::ranges::find_if(code.handlers, [&](const auto& entry) { return entry.covers(at.bci()); })->handler;
        break;
      default: break;
    }
    at = Instruction(code, next);
  }
  return trace;
}

Blob mark(int number) { return {kBipush, number, kPop}; }

std::string verdictOn(const MethodSpec& method) {
  ClassBuilder c(49);
  c.codeOf(method);
  std::optional<Error> error = ClassSet().verify(*c.file);
  return error ? error->message : "";
}

void expectSameRun(const MethodSpec& method, const std::vector<int>& trace) {
  ClassBuilder c(49);
  Code code = c.codeOf(method);
  ScratchArena arena;
  InlineResult inlined = inlineSubroutines(code, arena);
  ASSERT_FALSE(inlined.error) << inlined.error->message;
  EXPECT_TRUE(usesSubroutines(*c.file, code));
  EXPECT_FALSE(usesSubroutines(*c.file, inlined.code));
  EXPECT_EQ(run(code), trace);
  EXPECT_EQ(run(inlined.code), trace);
  EXPECT_EQ(verdictOn(method), "");
}

TEST(Subroutines, ReturnToEachCaller) {
  expectSameRun({.code = {kJsr, u2(13), mark(1), kJsr, u2(7), mark(2), kReturn, kAstore0, mark(9), kRet, 0}},
                {9, 1, 9, 2});
}

TEST(Subroutines, MayReturnFromSeveralAtOnce) {
  expectSameRun(
      {.code = {kJsr, u2(7), mark(1), kReturn, kAstore0, kJsr, u2(8), mark(2), kRet, 0, kAstore1, mark(3), kRet, 0}},
      {3, 1});
}

TEST(Subroutines, MayBeCalledByTheMethodAndByAnother) {
  expectSameRun({.code = {kJsr, u2(7), kJsr, u2(13), kReturn, kAstore0, mark(1), kJsr, u2(5), kRet, 0, kAstore1,
                          mark(2), kRet, 1}},
                {1, 2, 2});
}

TEST(Subroutines, MayKeepTheirAddressOnTheStackAWhile) {
  expectSameRun({.code = {kJsr, u2(7), mark(1), kReturn, mark(2), kAstore3, kRet, 3}}, {2, 1});
}

TEST(Subroutines, MayBeLeftByAJumpAndEnteredAgain) {
  expectSameRun({.code = {kIconst2, kIstore1, kJsr, u2(7), mark(1), kReturn, kAstore0, mark(2), kIinc, 1, -1, kIload1,
                          kIfne, u2(-15), kRet, 0}},
                {2, 2, 1});
}

TEST(Subroutines, KeepTheirHandlersAndSwitches) {
  expectSameRun(
      {.code = {kJsr, u2(7), kJsr, u2(4),  kReturn, kAstore0, kAconstNull, kAthrow, kPop, kIconst1, kLookupswitch,
                0,    0,     0,    u4(23), u4(1),   u4(1),    u4(20),      mark(5), kRet, 0},
       .handlers = {handler(8, 10, 10)}},
      {5, 5});
}

// The third copy lies 40,000 bytes from both its call and the `return` that it branches to.
TEST(Subroutines, WidenJumpsThatNoLongerReach) {
  Blob body{kAstore0, mark(1), kIinc, 1, -1, kIload1, kIfeq, u2(-9), repeated(kNop, 20000), kRet, 0};
  expectSameRun({.code = {kIconst3, kIstore1, kJsr, u2(13), kJsr, u2(10), kJsr, u2(7), mark(2), kReturn, body}},
                {1, 1, 1});
  expectSameRun({.code = {kIconst4, kIstore1, kJsr, u2(13), kJsr, u2(10), kJsr, u2(7), mark(2), kReturn, body}},
                {1, 1, 1, 2});
}

TEST(Subroutines, KeepTheirLines) {
  ClassBuilder c(49);
  Code code = c.codeOf({.code = {kJsr, u2(7), kJsr, u2(4), kReturn, kAstore0, kRet, 0},
                        .codeAttributes = {c.attribute("LineNumberTable", counted({{u2(0), u2(1)}, {u2(7), u2(2)}}))}});
  ScratchArena arena;
  Code inlined = inlineSubroutines(code, arena).code;
  for (Instruction instruction : Instructions(inlined)) {
    if (instruction.opcode() != kGoto) {
      EXPECT_EQ(inlined.lineAt(instruction.bci()), instruction.opcode() == kAstore ? 2 : 1);
    }
  }
}

// Each round leaves an int or a null, and so doubles the number of stacks.
TEST(SeparateStacks, CopiesWhatFollowsAJoinWithinLimits) {
  auto separated = [](size_t rounds, Arena& arena) {
    ClassBuilder c;
    Blob round{kIconst0, kIconst0, kIfeq, u2(5), kPop, kAconstNull};
    Code code = c.codeOf({.maxStack = 64, .code = {repeated(round, rounds), kReturn}});
    return separateStacks(c.file->pool, code, arena);
  };
  ScratchArena arena;
  int returns = 0;
  for (Instruction instruction : Instructions(separated(3, arena).code)) {
    returns += instruction.opcode() == kReturn ? 1 : 0;
  }
  EXPECT_EQ(returns, 8);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "exceeds 65535 bytes", separated(40, arena).error.value().message);
}

TEST(Subroutines, AreRefusedWhenMisusedOrTooLarge) {
  Blob doubling{kJsr, u2(4), kReturn};
  for (int level = 0; level < 40; level++) doubling += {kAstore, level, kJsr, u2(8), kJsr, u2(5), kRet, level};
  doubling += {kAstore, 40, kRet, 40};
  std::pair<Blob, const char*> cases[] = {
      {{kRet, 0}, "Illegal return from subroutine"},
      {{kJsr, u2(4), kReturn, kAstore0, kJsr, u2(-1), kRet, 0}, "Recursive call to jsr entry"},
      {{kJsr, u2(4), kReturn, kAstore0, kAload0, kPop, kRet, 0}, "Bad local variable type"},
      {{kJsr, u2(4), kReturn, kAstore0, kAconstNull, kAstore0, kRet, 0}, "Register 0 does not contain return address"},
      {{kJsr, u2(5), kRet, 0, kAstore0, kRet, 0}, "Illegal return from subroutine"},
      {{kJsr, u2(3), kAthrow}, "Bad type on operand stack"},
      {{kGoto, u2(6), kAstore0, kRet, 0, kJsr, u2(-3)}, "Falling off the end of the code"},
      {doubling, "exceeds 65535 bytes"},
  };
  for (const auto& [code, message] : cases) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, message, verdictOn({.maxLocals = 41, .code = code}));
  }
}

}  // namespace
}  // namespace tosca::classfile
