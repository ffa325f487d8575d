// Graphs that are built by hand, and what the builder, the passes and the allocator make of them.
#include <gtest/gtest.h>

#include "jit/backend/plan.h"
#include "jit/frontend/builder.h"
#include "jit/passes/passes.h"

namespace tosca::jit {
namespace {

class GraphTest : public testing::Test {
 protected:
  GraphTest() { build.resume({make<Block>()}); }

  Node* parameter(Type type) {
    Node* node = build.append(Op::kParameter, type);
    node->bits = parameters_++;
    return node;
  }
  Comparison compare(Node* left, Condition condition, int32_t right) {
    return {left, condition, build.intConstant(right)};
  }
  void finishWith(Node* result) {
    build.finish(graph.newNode(Op::kReturn, Type::kVoid, {result}));
    cleanUp(graph);
    findLoops(graph);
  }

  WorkArena arena;
  Compilation compilation{nullptr, {}};
  Graph& graph = compilation.graph;
  Builder build{compilation};

 private:
  int parameters_ = 0;
};

TEST_F(GraphTest, FoldsConstantsAsJavaComputes) {
  Node* x = parameter(Type::kInt);
  EXPECT_EQ(build.arithmetic(Op::kDiv, build.intConstant(INT32_MIN), -1)->bits, INT32_MIN);
  EXPECT_EQ(build.arithmetic(Op::kUshr, build.intConstant(-1), 60)->bits, 15);
  EXPECT_EQ(build.arithmetic(Op::kSub, build.arithmetic(Op::kAdd, x, 5), 5), x);
}

TEST_F(GraphTest, ReusesOnlyWhatDominates) {
  Node* x = parameter(Type::kInt);
  Node* before = build.arithmetic(Op::kMul, x, x);
  Path* paths = build.branchOff(compare(x, Condition::kEqual, 0), 0.5F);
  Node* inOneArm = build.arithmetic(Op::kXor, x, 5);
  build.merge(build.suspend(paths));
  EXPECT_EQ(build.arithmetic(Op::kMul, x, x), before);
  EXPECT_NE(build.arithmetic(Op::kXor, x, 5), inOneArm);
}

TEST_F(GraphTest, TwoSignedTestsProveABoundsCheck) {
  Node* index = parameter(Type::kInt);
  Node* length = build.lengthOf(parameter(Type::kReference));
  build.branchOff({index, Condition::kGreaterOrEqual, length}, 0.5F);
  EXPECT_EQ(build.decide({index, Condition::kBelow, length}), std::nullopt);
  build.branchOff(compare(index, Condition::kLess, 0), 0.5F);
  EXPECT_EQ(build.decide({index, Condition::kBelow, length}), true);
}

TEST_F(GraphTest, AStoreHidesOnlyWhatItMayOverlap) {
  Node* first = parameter(Type::kReference);
  Node* second = parameter(Type::kReference);
  const Access ints{locationOf(Type::kInt), 16, Type::kInt};
  const Access longs{locationOf(Type::kLong), 16, Type::kLong};
  Node* anInt = build.load(first, nullptr, ints);
  Node* aLong = build.load(first, nullptr, longs);
  build.store(second, nullptr, ints, build.intConstant(1));
  EXPECT_EQ(build.load(second, nullptr, ints), build.intConstant(1));
  EXPECT_EQ(build.load(first, nullptr, longs), aLong);
  EXPECT_NE(build.load(first, nullptr, ints), anInt);
}

TEST_F(GraphTest, AnEvenBranchBecomesASelect) {
  Node* x = parameter(Type::kInt);
  Path* paths = build.branchOff(compare(x, Condition::kLess, 0), 0.5F);
  paths->value = x;
  finishWith(build.merge(build.suspend(paths, build.arithmetic(Op::kAdd, x, 1))));
  ASSERT_TRUE(convertBranches(compilation));
  cleanUp(graph);
  EXPECT_EQ(graph.blocks.back()->last()->inputs[0]->op, Op::kSelect);
}

TEST_F(GraphTest, ALopsidedBranchStays) {
  Node* x = parameter(Type::kInt);
  Path* paths = build.branchOff(compare(x, Condition::kLess, 0), 0.01F);
  paths->value = x;
  finishWith(build.merge(build.suspend(paths, build.arithmetic(Op::kAdd, x, 1))));
  EXPECT_FALSE(convertBranches(compilation));
}

TEST_F(GraphTest, OnlyTheColdPathPaysForItsCall) {
  Node* x = parameter(Type::kInt);
  Path* paths = build.branchOff(compare(x, Condition::kNotEqual, 0), 0.999F);
  const Block* hot = paths->block;
  Node* call = build.append(Op::kCall, Type::kVoid);
  build.merge(build.suspend(paths));
  finishWith(x);

  Plan plan(graph);
  findLifetimes(plan);
  allocateRegisters(plan);
  assignSlots(plan);
  EXPECT_FALSE(plan.of(x).isStoredAtOnce);
  EXPECT_TRUE(plan.of(hot).exitMoves.empty());
  EXPECT_EQ(plan.of(call).moves.size(), 1);
  EXPECT_EQ(plan.of(call->block).exitMoves.size(), 1);
  EXPECT_EQ(layOutBlocks(graph).back(), call->block);
}

}  // namespace
}  // namespace tosca::jit
