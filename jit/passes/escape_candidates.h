// The objects that escape analysis tries to remove. One quick walk finds them, and leaves out those that plainly escape
// on a busy path. It need not be exact: escape_walk.h drops any that it cannot handle.
#pragma once

#include "jit/compilation/compilation.h"

namespace tosca::jit {

// A bit for each candidate, by its index.
using ObjectSet = uint64_t;

// The object of one allocation, or of a phi of such objects, all of one class.
struct Candidate {
  // Gives up on it, and on its followers.
  void keep();
  // Whether it would be a gain to make it only in that block.
  bool isRareIn(const Block* block) const { return block->frequency <= budget; }
  ObjectSet bit() const { return ObjectSet{1} << index; }

  Node* source;                       // the allocation or the phi
  Node* model;                        // an allocation of such an object
  float budget;                       // how often it may be made after all, as a block's frequency
  Node* name = nullptr;               // what frame states call it while it does not exist
  List<Access>* fields = nullptr;     // those that are in use, the same for all objects of its class
  uint64_t* varyingFields = nullptr;  // by loop: a bit for each that it changes
  uint64_t rereadFields = 0;          // a bit for each that is read where the object may or may not exist
  uint32_t index = 0;                 // in Candidates::all()
  bool stays = false;                 // where and as it is
  List<Candidate*> followers = {};    // those that must stay if it does
};

class Candidates {
 public:
  explicit Candidates(Compilation& compilation);

  // Some may have come to stay since they were found.
  const List<Candidate*>& all() const { return all_; }
  // Null if the node is the source of none, or of one that stays.
  Candidate* of(const Node* node) const {
    Candidate* candidate = bySource_[node->id];
    return candidate != nullptr && !candidate->stays ? candidate : nullptr;
  }
  // The loops that carry an object which could go, if only the one that they start with were new too.
  const List<Loop*>& loopsToPeel() const { return loopsToPeel_; }

 private:
  void add(Node* source, Node* model);
  void noteUses(const Node* node);
  void noteEscape(const Node* value, const Block* block, Candidate* holder = nullptr);
  void linkPhi(const Node* phi);
  void linkLoopEntry(Candidate& carried);
  void choose();

  Graph& graph_;
  float share_;                     // of an allocation's frequency, which is its budget
  std::span<Candidate*> bySource_;  // by node
  List<Candidate*> all_;
  List<Loop*> loopsToPeel_;
};

}  // namespace tosca::jit
