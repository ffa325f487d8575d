// Whether a loop is simple enough for several of its rounds to run at once, and what its parts are.
//
//   for (i = 0; i < n; i++) {      i is an induction: each round adds a constant. `i < n` is a limit.
//     if (a[i] < 0) break;         a test of data, and a stream: each round takes the next element
//     sum += a[i];                 sum is a reduction: nothing but its own update reads it
//   }
//
// A value is linear if each round adds the same constant to it, its step; an invariant's is zero. So the rounds that
// pass a limit can be counted before the loop. Those rounds then depend on one another only through the reductions, and
// through streams that overlap, which is tested before the loop too.
#pragma once

#include <optional>

#include "jit/graph/graph.h"
#include "jit/support/pointer_map.h"

namespace tosca::jit {

struct Reduction {
  Node* phi;
  Node* start;  // of the lanes: the phi; but 1 for a product, which is multiplied by the phi afterwards
  Op op;        // that joins two partial results; kSelect for a minimum or maximum
  Condition prefers = Condition::kEqual;  // then: the left one wins if this holds
  Node* term = nullptr;                   // of a hash, whose update is phi * factor + term
  int64_t factor = 1;
};

// A load or store. Streams whose indices differ by a constant share a pointer.
struct Stream {
  Node* access;
  Node* indexRoot;        // its index, without that constant
  int64_t bytesPastRoot;  // the constant, with the access's offset
  bool isSpeculative;     // the loop itself might not make this load, so nothing says that it is safe
  uint32_t pointer = 0;

  Node* base() const { return access->inputs[0]; }
  Node* index() const { return access->inputs[1]; }
  int width() const { return 1 << sizeShift(access->access.type); }
  bool isStore() const { return access->op == Op::kStore; }
  bool isUnsafe() const { return access->access.aliasClass == kAnywhere; }
};

class LoopShape {
 public:
  // Null if the loop is not of this kind.
  static LoopShape* of(Graph& graph, const Loop& loop);

  LoopShape(Graph& graph, const Loop& analysed) : loop(analysed), graph_(graph) {}

  std::optional<int64_t> stepOf(const Node* value);
  // The value itself; but for a phi where branches meet, selects that do the same.
  Node* meaningOf(Node* value);
  // If a select gives one of the two that it compares: kLess for their minimum, and kGreater for their maximum.
  std::optional<Condition> preferenceOf(const Node* select);
  static Node* nextValueOf(const Node* headerPhi) { return headerPhi->inputs[1]; }

  const Loop& loop;
  int direction = 0;      // of all the streams: 1 or -1
  uint32_t size = 0;      // in instructions
  bool mayFault = false;  // a stream may be in native memory, and no store comes before the last of those
  List<Node*> inductions;
  List<Reduction> reductions;
  List<Node*> linearValues;      // in order, without phis and invariants
  List<Comparison> limits;       // what lets a round go on: a linear value, and one with no step
  List<Comparison> dataTests;    // the others. They come before any store.
  List<Stream> streams;          // in order
  List<const Stream*> pointers;  // the first stream of each
  List<Node*> finalNodes;  // those for which only the last round counts: stores of a phi's next value, and the like

 private:
  struct Notes {
    std::optional<int64_t> step;
    bool readsReduction;
    Node* meaning;
  };

  bool analyse();
  bool addNode(Node* node, bool runsEveryRound);
  bool addStream(Node* access, bool runsEveryRound);
  bool addFinalStore(Node* store, bool runsEveryRound);
  bool addTest(Comparison passes, const Block* block);
  bool addReduction(Node* phi);
  bool assignPointers();
  std::optional<int64_t> computeStep(const Node* node);
  bool readsReduction(Node* value);
  Node* chooseInput(const Node* phi, Block* from);
  Node* newSelect(Comparison comparison, Node* ifTrue, Node* ifFalse);
  bool branchesWithin(const Block* block) const;
  bool isUpdate(Node* value, Reduction& reduction);

  Graph& graph_;
  PointerMap<Notes> notes_;
};

}  // namespace tosca::jit
