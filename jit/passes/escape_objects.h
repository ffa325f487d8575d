// What escape analysis knows of its objects at one place in the graph, and how it tells that to a frame state.
#pragma once

#include <optional>

#include "jit/code/deoptimization.h"
#include "jit/passes/escape_candidates.h"
#include "jit/support/pointer_map.h"

namespace tosca::jit {

constexpr Access accessOf(HiddenField field) {
  const bool isReference = field == HiddenField::kExisting || field == HiddenField::kSubject;
  return {kMetadata, static_cast<int32_t>(field), isReference ? Type::kReference : Type::kInt};
}

struct ObjectState {
  enum class Status : uint8_t {
    kRemoved,  // it does not exist: its fields are values of the graph
    kMade,     // it has had to be made
    kEither,   // it is made on some of the paths here, or by different nodes. Nothing can use it but to read it.
    kMoved,    // it has gone into a phi, and is now that candidate
  };

  // The node that has made it, or a phi of such nodes and null.
  Node* existing() const { return fields[0]; }

  Status status = Status::kRemoved;
  uint32_t locks = 0;
  // In the order of Candidate::fields, with null for zero and a name for a candidate. Once it is made, they are those
  // that it was made with.
  ValueList fields = {};
  const Block* meeting = nullptr;  // for kEither: where those paths have met
  Candidate* heir = nullptr;       // for kMoved
  uint64_t currentFields = 0;      // unless it is removed: a bit for each of `fields` that memory is known to hold too
};

// The states of all the candidates. Blocks and frame states keep these, so nothing is changed in place.
class Snapshot {
 public:
  Snapshot() = default;
  explicit Snapshot(uint32_t count) : entries_(makeSpan<Entry>(count)) {}

  // Null where its source does not dominate.
  const ObjectState* operator[](const Candidate& object) const { return entries_[object.index].state; }
  bool isSameAs(const Snapshot& other) const { return entries_.data() == other.entries_.data(); }

  void set(const Candidate& object, const ObjectState* state) {
    if ((*this)[object] == state) return;
    entries_ = {copyArray(entries_.data(), entries_.size()), entries_.size()};
    entries_[object.index].state = state;
  }

 private:
  struct Entry {
    const ObjectState* state;
  };

  std::span<Entry> entries_;
};

// Which candidate each value is: its source and its name are, and so is a load that reads it from another candidate.
class Aliases {
 public:
  explicit Aliases(const Graph& graph) : byNode_(makeSpan<Candidate*>(graph.nodeCount)) {}

  Candidate* operator[](const Node* value) const {
    return value != nullptr && value->id < byNode_.size() ? byNode_[value->id] : nullptr;
  }
  void add(const Node* value, Candidate& object) { byNode_[value->id] = &object; }

 private:
  std::span<Candidate*> byNode_;
};

class StateDescriber {
 public:
  StateDescriber(const Candidates& candidates, const Aliases& aliases)
      : objects_(candidates.all()), aliases_(aliases) {}

  // States are shared between moments at which the objects differ, so the result is a copy. It has the made objects
  // themselves, and describes the others.
  FrameState* describe(FrameState* state, const Snapshot& snapshot);

  ObjectSet blamed = 0;  // the phis into which an object has moved that a state still mentions

 private:
  // A result that may be good for the next question too.
  struct Memo {
    FrameState* state;
    Snapshot snapshot;
    FrameState* copy;
  };

  ObjectSet objectsAmong(std::span<Node* const> values) const;
  ObjectSet objectsIn(const ValueList::Part* part);
  ObjectSet objectsIn(const FrameState* state);
  ObjectSet madeAmong(ObjectSet set, const Snapshot& snapshot) const;
  Node* realIfMade(Node* value, const Snapshot& snapshot) const;
  FrameState* withRealObjects(FrameState* state, const Snapshot& snapshot);
  ReplacedObject describe(const Candidate& object, const Snapshot& snapshot) const;

  const List<Candidate*>& objects_;
  const Aliases& aliases_;
  PointerMap<std::optional<ObjectSet>> mentioned_;  // by states, and the parts that they share
  PointerMap<Memo> withReal_;
  Memo last_ = {};  // neighbouring nodes often have one state
};

}  // namespace tosca::jit
