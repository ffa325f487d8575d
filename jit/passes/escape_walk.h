// One attempt at removing the candidates. It walks the blocks in order, keeps the objects' fields as the parser keeps
// locals, and plans the changes to the graph without making any. Where the plan does not work out, it notes what the
// next attempt must do differently: keep an object, make one earlier, give a field a phi at a loop's header, or read
// one again.
#pragma once

#include "jit/passes/escape_objects.h"

namespace tosca::jit {

class EscapeWalk {
 public:
  // `orders` has for each node the objects that must be made before it. It lasts from one attempt to the next.
  EscapeWalk(Graph& graph, const Candidates& candidates, std::span<ObjectSet> orders);

  // Whether the plan holds.
  bool run();
  void changeGraph();

 private:
  using Status = ObjectState::Status;

  // A frame state, with the objects as they were at its place.
  struct Moment {
    FrameState* state = nullptr;
    Snapshot objects;
  };

  // What holds at a place.
  struct Progress {
    Snapshot objects;
    // An allocation may collect, so it needs a state. This is the last one, unless an effect has happened since.
    Moment resumption;
    const Node* lastChance = nullptr;  // if one has: the last node before which an object could have been made
    const Node* lastEffect = nullptr;  // only to compare
  };

  // ---- Nodes (escape_nodes.cpp) ----

  void visit(Node* node);
  void begin(Candidate& object, Node* allocation);
  // These say whether the node goes.
  bool absorb(Node* node, Candidate& object);
  bool absorbLoad(Node* load, Candidate& object);
  Node* readIfCurrent(const Node* load, Candidate& object);
  void forgetFields(const Node* effect);
  bool absorbLocking(const Node* node, Candidate& object);
  bool isPlainAccess(const Node* node, const Candidate& object) const;
  bool foldComparison(Node* test);
  Node* fieldOf(const Candidate& object, const ObjectState& state, const Access& access) const;
  Node* orZero(Node* value, const Access& access) const;
  void setField(Candidate& object, const Access& access, Node* value);
  void alias(Node* node, Candidate& object);

  // ---- Making an object after all (escape_nodes.cpp) ----

  void useReal(Node*& input);
  Node* realOf(Candidate& object);
  Node* noteMade(Candidate& object, Node* real);
  Node* allocate(Candidate& object);
  void fill(Candidate& object, const ObjectState& state, Node* real);
  Node* insert(Node* node, const Candidate& object);

  // ---- Where paths meet (escape_merges.cpp) ----

  void enter(Block* block);
  void leave(const Block* block);
  void reread(Candidate& object);
  // The node before which objects are made for the sake of the block's one successor.
  static const Node* wayOutOf(const Block* block);
  Snapshot moveIntoPhis(const Block* block, uint32_t edge, const Snapshot& before);
  const ObjectState* merge(Candidate& object, Block* block, std::span<const Snapshot> arriving);
  const ObjectState* openLoop(const Candidate& object, Block* header, const ObjectState* entering);
  void closeLoop(const Block* header, uint32_t edge);
  Node* newPhi(Block* block, const Access& access);
  void setPhiInput(Node* phi, uint32_t edge, Node* value, const Access& access);

  // ---- Lessons for the next attempt (escape_analysis.cpp) ----

  void keep(Candidate& object);
  void makeBefore(const Node* node, Candidate& object);
  void describeStates();

  Graph& graph_;
  const Candidates& candidates_;
  std::span<ObjectSet> orders_;
  Aliases aliases_;
  std::span<Progress> atEndOf_;   // by block
  std::span<Snapshot> atHeader_;  // by loop
  Progress now_;
  Node* node_ = nullptr;          // the one that is being visited
  ObjectSet reread_ = 0;          // the candidates that have had fields read again
  ObjectSet learntToReread_ = 0;  // those that the next attempt will read more of
  bool holds_ = true;

  // By candidate: how often it is made, and in how many places.
  struct Cost {
    float frequency;
    uint32_t places;
  };
  std::span<Cost> costs_;

  // The plan.
  struct Insertion {
    const Node* before;
    Node* node;
  };
  struct Substitution {
    Node** input;
    Node* value;
  };
  struct Replacement {
    Node* node;
    Node* value;
  };
  struct NewState {
    Node* node;
    Moment moment;
  };
  List<Insertion> insertions_;  // in the order of the graph
  List<Substitution> substitutions_;
  List<Replacement> loads_;     // those that give no candidate
  List<Replacement> removals_;  // each with the name that stands for it, if it has a value
  List<NewState> states_;
  List<Node*> phis_;
};

}  // namespace tosca::jit
