// The compiler's picture of a method: basic blocks of nodes in SSA form, where a node is both an operation and the
// value that it gives.
//
// Nodes stay in the order in which they run, so memory and control need no edges of their own. A check that is expected
// to pass is a guard in the middle of a block, not a branch. There are no lists of uses either: a pass that replaces a
// node leaves a forwarding pointer, and cleanUp() follows them all in one sweep.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "interp/intrinsics/intrinsics.h"
#include "jit/graph/trap.h"
#include "jit/graph/work_arena.h"
#include "runtime/classfile/opcodes.h"
#include "runtime/objects/method.h"

namespace tosca::jit {

struct Block;
struct Fact;
struct Loop;
struct Node;

enum class Op : uint8_t {
#define OP(name) k##name,
#include "jit/graph/ops.def"
#undef OP
};

constexpr bool isShift(Op op) { return op >= Op::kShl && op <= Op::kUshr; }
constexpr bool isDivision(Op op) { return op == Op::kDiv || op == Op::kRem; }
constexpr bool isCommutative(Op op) { return op == Op::kAdd || op == Op::kMul || (op >= Op::kAnd && op <= Op::kXor); }

// How a guard, a branch or a select compares its first two inputs.
enum class Test : uint8_t {
  kInteger,       // ints, longs or references
  kBits,          // left & right, with zero
  kFloatNanLess,  // as fcmpl and dcmpl do
  kFloatNanGreater,
  kSubtype,   // "equal" if class `left` is a subtype of class `right`
  kStorable,  // "equal" if array `left` may hold `right`
};

// Numbered as x86 numbers them.
enum class Condition : uint8_t {
  kBelow = 2,  // these four are unsigned
  kAboveOrEqual = 3,
  kBelowOrEqual = 6,
  kAbove = 7,
  kEqual = 4,
  kNotEqual = 5,
  kLess = 12,
  kGreaterOrEqual = 13,
  kLessOrEqual = 14,
  kGreater = 15,
};

constexpr Condition negated(Condition condition) { return static_cast<Condition>(static_cast<int>(condition) ^ 1); }
constexpr bool isEquality(Condition condition) {
  return condition == Condition::kEqual || condition == Condition::kNotEqual;
}
// For the operands the other way round.
Condition mirrored(Condition condition);

struct Comparison {
  Node* left;
  Condition condition;
  Node* right;
  Test test = Test::kInteger;

  Comparison operator!() const { return {left, negated(condition), right, test}; }
};

// How a call finds its target. All but the first two have one more input, after the arguments.
enum class Dispatch : uint8_t {
  kDirect,          // `method`
  kRuntime,         // `function`, in C++
  kVirtual,         // `method`, for the class that is the last input
  kInterface,       // likewise
  kMethod,          // the Method that is the last input
  kHandle,          // what that method handle runs
  kMember,          // what that MemberName names
  kSelectedMember,  // the same, selected for the receiver
};

// What a load or store touches. Two different locations never overlap, unless one is kAnywhere. A field's location is
// the address of its Field, and an array element's is its Type.
using Location = uint32_t;
constexpr Location kAnywhere = 0;
constexpr Location kLengthLocation = 1;    // never changes
constexpr Location kMetadataLocation = 2;  // an object's class, and what a Class says; never changes
constexpr Location locationOf(Type element) {
  return static_cast<Location>(element == Type::kBoolean ? Type::kByte : element);
}
constexpr bool isElement(Location location) {
  return location >= locationOf(Type::kChar) && location <= locationOf(Type::kReference);
}
constexpr bool isField(Location location) { return location > locationOf(Type::kReference); }

// A load's or store's address is base + (index << scale) + offset.
struct Access {
  Location location = kAnywhere;
  int32_t offset = 0;
  Type type = Type::kVoid;  // as memory has it
  uint8_t scale = 0;

  bool operator==(const Access&) const = default;
};

struct Range {
  int64_t low;
  int64_t high;

  bool isWithin(Range other) const { return low >= other.low && high <= other.high; }
};
Range rangeOfType(Type type);

// What a value is passed and returned as: a float or double travels as its bits.
constexpr Type carrierOf(Type type) {
  if (!isFloating(type)) return computationalType(type);
  return isWide(type) ? Type::kLong : Type::kInt;
}

// An object that escape analysis has removed, with its fields as they are at one moment.
struct VirtualObject {
  Node* allocation;
  std::span<const Access> fields;
  Node** values;
};

// What the interpreter needs in order to go on from a point in compiled code.
struct FrameState {
  Method* method;
  FrameState* caller;  // in the call that was inlined
  Node** values;       // locals (null if dead), then the stack, then the locked objects
  uint16_t bci;
  uint16_t localCount;
  uint16_t stackCount;
  uint16_t lockCount;
  List<VirtualObject> objects = {};  // those that it and its callers reach; only in the innermost state

  // For whichever pass is running.
  uint32_t mark = 0;
  uint64_t scratch = 0;

  std::span<Node*> ownValues() const { return {values, size_t{localCount} + stackCount + lockCount}; }

  // Calls visit(Node*&) for each value of this state and its callers, stopping at one that already has this mark.
  template <typename Visitor>
  void forEachValue(uint32_t newMark, Visitor visit) {
    for (FrameState* state = this; state != nullptr && state->mark != newMark; state = state->caller) {
      state->mark = newMark;
      for (Node*& value : state->ownValues()) {
        if (value != nullptr) visit(value);
      }
      for (const VirtualObject& object : state->objects) {
        for (Node*& value : std::span(object.values, object.fields.size())) visit(value);
      }
    }
  }
};

// Keys from `low` up to the next case's go to that successor. The first case starts at the smallest int.
struct SwitchRange {
  int32_t low;
  uint32_t successor;
};

// The bytecode that a node was made for.
struct Origin {
  Low<Method> method;
  uint16_t bci = 0;
  uint16_t outermostBci = 0;  // in the compiled method
};

struct Node {
  enum Flag : uint16_t {
    kNonNull = 1 << 0,
    kExact = 1 << 1,          // an instance of `knownClass` itself
    kClassLookedUp = 1 << 2,  // `knownClass` is filled in
    kOrdered = 1 << 3,        // no access moves across it
    kUnique = 1 << 4,         // a load that is neither reused nor moved
    kFinal = 1 << 5,          // a load of a field that calls do not change
    kFenced = 1 << 6,         // a volatile store
    kNoCardMark = 1 << 7,
    kResumesAfter = 1 << 8,     // its state has the operands popped, and the interpreter goes on after the bytecode
    kRethrows = 1 << 9,         // its state has an exception on the stack, for the interpreter to throw
    kVirtual = 1 << 10,         // an allocation that only frame states still mention
    kWritesElements = 1 << 11,  // a leaf call
    kInState = 1 << 12,         // some frame state mentions it

    kOfKnownClass = kNonNull | kExact | kClassLookedUp,
  };

  Op op;
  Type type;  // int, long, float, double, reference or void. The address of a Class or a Method is an int.
  Test test = Test::kInteger;
  Condition condition = Condition::kEqual;
  Dispatch dispatch = Dispatch::kDirect;
  uint8_t stableDimensions = 0;  // of a constant array: how many levels of it are @Stable
  uint16_t flags = 0;
  uint32_t id = 0;
  uint32_t mark = 0;  // for whichever pass is running
  uint32_t uses = 0;  // as of the last cleanUp()
  Access access;
  Trap trap;
  Origin origin;
  union {
    int64_t bits = 0;  // an int is sign-extended
    classfile::Opcode opcode;
    Class* allocated;
    Method* method;
    const void* function;
    const interp::Intrinsic* intrinsic;
    List<SwitchRange>* cases;
  };
  std::span<Node*> inputs;
  Block* block = nullptr;  // null for a constant
  Node* replacement = nullptr;
  FrameState* state = nullptr;
  // The guard that a fault in this node's memory access stands for.
  Node* faultGuard = nullptr;

  // What holds wherever the value exists, and what holds only in some blocks.
  Range range{};
  Class* knownClass = nullptr;
  Fact* facts = nullptr;
  Node* nextInBucket = nullptr;

  bool is(uint16_t flag) const { return (flags & flag) != 0; }
  bool isConstant() const { return op <= Op::kObject; }
  bool isConstant(int64_t value) const { return op == Op::kConstant && bits == value; }
  bool isAllocation() const { return op >= Op::kNew && op <= Op::kBox; }
  bool isTest() const { return op == Op::kGuard || op == Op::kBranch || op == Op::kSelect; }
  bool isClassLoad() const { return op == Op::kLoad && access.location == kMetadataLocation && access.offset == 0; }
  // Depends on nothing but its inputs.
  bool isPure() const {
    return (op >= Op::kAdd && op <= Op::kMirror) ||
           (op == Op::kIntrinsic && intrinsic->effect == interp::Effect::kPure && type != Type::kVoid);
  }
  // Must run even if its value is not used.
  bool hasEffect() const;
  // The collector may run in it.
  bool isSafepoint() const { return op >= Op::kNew && op <= Op::kCall; }
  // After lowering: its last operand is `access`, whose base and index are its last inputs.
  bool hasMemoryOperand() const {
    return (isTest() || (op >= Op::kAdd && op <= Op::kXor)) && access.type != Type::kVoid;
  }

  Comparison comparison() const { return {inputs[0], condition, inputs[1], test}; }
  // Of a store, whose inputs are the base, perhaps an index, and this.
  Node* storedValue() const { return inputs.back(); }
  // Whether the two compute the same from the same inputs.
  bool isLike(const Node& other) const;
};

// The node that stands for this one now.
inline Node* resolve(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

// An edge never leads from a block with several successors to one with several predecessors.
struct Block {
  uint32_t id = 0;      // its place in Graph::blocks
  float frequency = 1;  // runs for each entry to the method
  List<Node*> phis;
  List<Node*> nodes;  // the last one ends the block
  List<Block*> predecessors;
  List<Block*> successors;
  Block* dominator = nullptr;
  uint32_t depth = 0;    // in the tree of dominators
  Loop* loop = nullptr;  // the innermost
  bool isCold = false;

  Node* last() const { return nodes.back(); }
  bool isLoopHeader() const;
  bool dominates(const Block* other) const {
    while (other->depth > depth) other = other->dominator;
    return other == this;
  }
};

struct Loop {
  Block* header;  // its first predecessor is the preheader, and the others close the loop
  Loop* parent = nullptr;
  List<Block*> blocks = {};  // in order, those of inner loops too
  uint32_t index = 0;        // in Graph::loops

  Block* preheader() const { return header->predecessors[0]; }
  bool contains(const Block* block) const {
    const Loop* around = block->loop;
    while (around != nullptr && around != this) around = around->parent;
    return around == this;
  }
  bool isInvariant(const Node* node) const { return node->block == nullptr || !contains(node->block); }
  bool runsEveryRound(const Block* block) const;
};

inline bool Block::isLoopHeader() const { return loop != nullptr && loop->header == this; }

class Graph {
 public:
  Node* newNode(Op op, Type type, std::span<Node* const> inputs);
  Node* newNode(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return newNode(op, type, std::span(inputs.begin(), inputs.size()));
  }
  Node* newTest(Op op, const Comparison& comparison);
  Node* newSelect(const Comparison& comparison, Node* ifTrue, Node* ifFalse);
  // Its inputs, one for each predecessor so far, are null.
  Node* addPhi(Block* block, Type type);
  // Equal constants are one node.
  Node* constant(Type type, int64_t bits);
  Node* intConstant(int32_t value) { return constant(Type::kInt, value); }
  Node* null() { return constant(Type::kReference, 0); }

  // A value that no node or frame state has as its mark.
  uint32_t newMark() { return ++marks_; }

  List<Block*> blocks;  // each after its predecessors, but for the edges that close loops
  List<Loop*> loops;    // inner ones first
  uint32_t nodeCount = 0;

 private:
  static constexpr size_t kConstantBuckets = 128;

  Node* constants_[kConstantBuckets] = {};
  uint32_t marks_ = 0;
};

std::string describe(const Node& node);
std::string describe(const Graph& graph);

}  // namespace tosca::jit
