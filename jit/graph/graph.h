// The compiler's picture of a method: basic blocks of nodes in SSA form, where a node is both an operation and the
// value that it gives.
//
// Nodes stay in the order in which they run. A check that is expected to pass is a guard in the middle of a block, not
// a branch. There are no lists of uses: a pass that replaces a node leaves a forwarding pointer, and cleanUp() follows
// them all in one sweep.
//
// Two rules say what a pass may move, and checks/graph_verifier.cpp holds every pass to them.
//
// 1. What makes a node safe is among its `dependences`. A load, a division or a narrowed type lists its witnesses: the
//    guards and branches that prove it harmless, or else an anchor, which stands for every test above it. A node may go
//    wherever its inputs and its dependences dominate it. What a value says of itself (its class, its range, that it is
//    not null) needs no witness, so a value is never replaced by one that says less: see replaceValue().
//
// 2. An exit may make the interpreter repeat, but never skip. It hands over the state of its `resumePoint`, which
//    dominates it with nothing unrepeatable in between. Along any path, resume points never go backwards; otherwise the
//    earlier exit would resume behind a test that is yet to be made.
#pragma once

#include <cassert>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "interp/shared/intrinsics/intrinsics.h"
#include "jit/graph/ops.h"
#include "jit/graph/trap.h"
#include "jit/graph/value_list.h"
#include "jit/support/list.h"
#include "runtime/classfile/opcodes.h"
#include "runtime/objects/method.h"

namespace tosca::jit {

struct Block;
struct Loop;
struct Node;
struct VectorProgram;

// How a guard, a branch or a select compares its first two inputs.
enum class Test : uint8_t {
  kInteger,       // ints, longs or references
  kBits,          // left & right, with zero
  kFloatNanLess,  // as fcmpl and dcmpl do
  kFloatNanGreater,
  kSubtype,   // "equal" if class `left` is a subtype of class `right`
  kStorable,  // "equal" if array `left` may hold `right`
  kSumFits,   // "equal" if left + right does not overflow; and so on, in the order of Op
  kDifferenceFits,
  kProductFits,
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

// x86 gives opposite conditions numbers that differ in the last bit.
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
enum class CallKind : uint8_t {
  kDirect,          // `method`
  kRuntime,         // `function`, in C++
  kVirtual,         // `method`, for the class that is the last input
  kInterface,       // likewise
  kMethod,          // the Method that is the last input
  kHandle,          // what that method handle runs
  kMember,          // what that MemberName names
  kSelectedMember,  // the same, selected for the receiver
};

// What a load or store touches, for type-based alias analysis. Accesses of two alias classes never overlap, unless one
// is kAnywhere. A field's class is the address of its Field, and an array element's is its Type.
using AliasClass = uint32_t;
constexpr AliasClass kAnywhere = 0;
constexpr AliasClass kLengths = 1;   // never changes
constexpr AliasClass kMetadata = 2;  // an object's class, and what a Class says; never changes
// Booleans share the class of bytes, since baload and bastore serve both.
constexpr AliasClass aliasClassOf(Type element) {
  return static_cast<AliasClass>(element == Type::kBoolean ? Type::kByte : element);
}
constexpr bool isElement(AliasClass aliasClass) {
  return aliasClass >= aliasClassOf(Type::kChar) && aliasClass <= aliasClassOf(Type::kReference);
}
constexpr bool isField(AliasClass aliasClass) { return aliasClass > aliasClassOf(Type::kReference); }

// A load's or store's address is base + (index << scale) + offset.
struct Access {
  AliasClass aliasClass = kAnywhere;
  int32_t offset = 0;
  Type type = Type::kVoid;  // as memory has it
  uint8_t scale = 0;

  bool operator==(const Access&) const = default;
};

// The values that an int or long can have. Both ends are included.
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
struct ReplacedObject {
  Node* allocation;
  std::span<const Access> fields;
  Node** values;
};

// The values of one activation. On the stack, as in bytecode, a long or double takes two places; the second is null.
// "Abstract", since it holds the nodes that will compute the values.
struct AbstractFrame {
  ValueList locals;  // null if dead
  ValueList stack;
  ValueList locks;  // the locked objects, oldest first
  uint32_t depth = 0;
  uint32_t lockCount = 0;
};

// What the interpreter needs in order to go on from a point in compiled code.
struct FrameState {
  Method* method;
  FrameState* caller;   // in the call that was inlined
  AbstractFrame frame;  // its stack is null from `depth` on
  uint16_t bci;
  uint32_t lastWalk = 0;              // see Graph::newWalk()
  List<ReplacedObject> objects = {};  // with its callers' lists, all those that it and its callers reach

  // Calls visit(Node*&) for each value of this state and its callers, but skips whatever this walk has seen.
  template <typename Visitor>
  void forEachValue(uint32_t walk, Visitor visit) {
    for (FrameState* state = this; state != nullptr && state->lastWalk != walk; state = state->caller) {
      state->lastWalk = walk;
      for (const ValueList* list : {&state->frame.locals, &state->frame.stack, &state->frame.locks}) {
        list->forEachUnvisited(walk, visit);
      }
      for (const ReplacedObject& object : state->objects) {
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
  uint32_t inlinedAt = 0;     // an index of Compilation::inlinedCalls, plus one; 0 in the compiled method
};

// A pass keeps its own notes about nodes in an array by `id`, and never in the node.
struct Node {
  enum Flag : uint16_t {
    // What a reference says of itself.
    kNonNull = 1 << 0,
    kExact = 1 << 1,          // an instance of `knownClass` itself
    kArray = 1 << 2,          // of some array class, if it is not null
    kClassLookedUp = 1 << 3,  // `knownClass` is filled in: see declaredClassOf()
    kClaims = kNonNull | kExact | kArray,
    kOfKnownClass = kNonNull | kExact | kClassLookedUp,

    // How a load or store is made.
    kOrdered = 1 << 4,  // it is volatile
    kUnique = 1 << 5,   // it is neither reused nor moved; and nothing moves across such a store of Unsafe's
    kFinal = 1 << 6,    // its field is one that calls do not change
    kFenced = 1 << 7,   // if it is a store, a fence follows it
    kAccessModes = kOrdered | kUnique | kFinal | kFenced,

    // How the interpreter goes on from the node's state. With neither, it runs the bytecode again.
    kResumesAfter = 1 << 8,  // after the bytecode, whose operands have been popped
    kRethrows = 1 << 9,      // by throwing the exception that is on the stack

    // What a pass has found. Only that pass sets the flag.
    kScalarReplaced = 1 << 10,  // escape analysis: an allocation that only frame states still mention
    kInState = 1 << 12,         // cleanUp(): some frame state mentions it
    kNoBarrier = 1 << 13,       // lowering: a store into an object that no collection has seen
    kPostponed = 1 << 14,       // escape analysis: an allocation that has moved, and so must not throw where it is
    kWantsPeeling = 1 << 15,    // escape analysis: the entry of a loop whose later rounds need not allocate
  };

  Op op;
  Type type;  // int, long, float, double, reference or void. The address of a Class or a Method is an int.
  Test test = Test::kInteger;               // of a guard, branch or select
  Condition condition = Condition::kEqual;  // likewise
  CallKind callKind = CallKind::kDirect;    // of a call
  uint8_t stableDimensions = 0;             // of a constant array: how many levels of it are @Stable
  uint16_t flags = 0;
  Traits traits = Traits::kNoTraits;
  uint32_t id = 0;        // in the order in which nodes are made
  uint32_t lastWalk = 0;  // see Graph::newWalk()
  uint32_t uses = 0;      // as of the last cleanUp()
  Access access;          // the memory that it reads or writes; of a box, its one field
  Trap trap;              // of an exit: the speculation that has failed if it is taken
  Origin origin;
  // What the op needs besides its inputs. ops.def says which member each op has.
  union {
    uint64_t payload = 0;    // whichever it is, for comparing nodes
    int64_t bits;            // a constant's; an int is sign-extended
    uint32_t argumentIndex;  // a parameter's
    uint32_t objectIndex;    // in Compilation::objects
    classfile::Opcode opcode;
    Class* allocated;
    Method* method;
    const void* function;
    const interp::Intrinsic* intrinsic;
    List<SwitchRange>* cases;
    uint32_t* counter;
    const VectorProgram* vectorProgram;
    uint8_t vectorRegister;
  };
  std::span<Node*> inputs;
  List<Node*> dependences;      // rule 1
  Block* block = nullptr;       // null for a constant
  Node* replacement = nullptr;  // what stands for it now, as a value and as a witness: see resolve()
  FrameState* state = nullptr;  // of a safepoint or a resume point; after dropMarkers(), of an exit too
  Node* resumePoint = nullptr;  // rule 2: of an exit, or of a branch that the parser may yet turn into one
  Node* faultGuard = nullptr;   // the exit, in no block, that a fault in this node's memory access takes

  // With kClaims, what holds wherever the value exists.
  Range range{};
  Class* knownClass = nullptr;

  Node* nextInBucket = nullptr;  // of the hash table in which equal nodes are looked up

  bool is(uint16_t flag) const { return (flags & flag) != 0; }
  // Any of them.
  bool has(Traits wanted) const { return (static_cast<uint16_t>(traits) & static_cast<uint16_t>(wanted)) != 0; }
  void add(Traits more) { traits = traits | more; }
  // Changes the operation in place, so that all that refers to the node still does.
  void become(Op other) {
    op = other;
    traits = rowOf(other).traits;
  }

  bool isConstant() const { return op == Op::kConstant || op == Op::kObject || op == Op::kUnallocated; }
  bool isConstant(int64_t value) const { return op == Op::kConstant && bits == value; }
  bool isAllocation() const { return op == Op::kNew || op == Op::kNewArray || op == Op::kBox; }
  bool isTest() const { return op == Op::kGuard || op == Op::kBranch || op == Op::kSelect; }
  // It fetches its inputs from wherever they are, and destroys many registers.
  bool takesArguments() const { return op == Op::kCall || op == Op::kLeafCall || op == Op::kVectorRounds; }
  bool isNarrowing() const { return op == Op::kPin || op == Op::kNarrow; }
  bool isClassLoad() const { return op == Op::kLoad && access.aliasClass == kMetadata && access.offset == 0; }
  // Must run even if its value is not used.
  bool stays() const {
    constexpr Range kHarmlessLengths{0, UINT16_MAX};  // any other allocation might throw
    return has(Traits::kStays) || faultGuard != nullptr ||
           (op == Op::kNewArray && !inputs[0]->range.isWithin(kHarmlessLengths));
  }
  // After lowering: its last operand is `access`, whose base and index are its last inputs.
  bool hasMemoryOperand() const { return (isTest() || isArithmetic(op)) && access.type != Type::kVoid; }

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

// Of a reference; null if nothing is known. Few values are ever asked, so a field's or a method's is looked up now.
Class* declaredClassOf(Node* node);
// The class that a descriptor names for code of `from`, if it is loaded and the verifier vouches for such values.
Class* trustedClassOf(const Class* from, std::string_view descriptor);
// The verifier takes any object for an instance of any interface, so for some types it vouches only for a supertype.
Class* trustedPartOf(Class* type);

// Whether `value` says of itself all that `claim` does.
bool knowsAsMuch(Node* value, const Node& claim);
// Forwards `node` to a value that equals it, and returns true: it can go. But if `node` says more of itself, its users
// may rest on that. Then it becomes a pin of the value, and must stay in its block.
bool replaceValue(Node* node, Node* value);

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
  bool isCold = false;   // see findLoops()

  Node* last() const { return nodes.back(); }
  Node* find(Op op) const { return *std::ranges::find(nodes, op, &Node::op); }  // there is one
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
  Node* entry() const { return preheader()->find(Op::kLoopEntry); }
  // How many it makes each time that it is entered.
  float rounds() const { return preheader()->frequency > 0 ? header->frequency / preheader()->frequency : 1; }
  bool contains(const Block* block) const {
    const Loop* around = block->loop;
    while (around != nullptr && around != this) around = around->parent;
    return around == this;
  }
  bool isInvariant(const Node* node) const { return node->block == nullptr || !contains(node->block); }
};

Block* commonDominator(Block* first, Block* second);
// The block that a call throws to; null if its exceptions leave the compiled code.
const Block* catcherOf(const Node* call);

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

  // A number that no walk over the graph has had. A walk stores it in the `lastWalk` of what it visits, so there is no
  // set of visited nodes to make or to clear.
  uint32_t newWalk() { return ++walks_; }

  List<Block*> blocks;  // each after its predecessors, but for the edges that close loops
  List<Loop*> loops;    // inner ones first
  uint32_t nodeCount = 0;
  bool allocates = false;  // otherwise escape analysis has nothing to do
  bool mayFold = false;    // values have been replaced since the graph was built, so building it again may gain
  bool isLowered = false;  // its nodes have their last places

 private:
  static constexpr size_t kConstantBuckets = 128;

  Node* constants_[kConstantBuckets] = {};
  uint32_t walks_ = 0;
};

// "I7", "#8", or a constant's value.
std::string nameOf(const Node* node);
std::string describe(const Node& node);
std::string describe(const FrameState& innermost);
std::string describe(const Graph& graph);

}  // namespace tosca::jit
