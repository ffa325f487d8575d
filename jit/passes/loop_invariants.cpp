// Values, loads and guards that are the same in every round move before their loop.
#include "jit/passes/preheader.h"

namespace tosca::jit {

namespace {

class Hoister {
 public:
  explicit Hoister(Preheader& preheader) : preheader_(preheader), loop_(preheader.loop()) {}

  void run() {
    for (const Block* block : loop_.blocks) {
      for (const Node* node : block->nodes) {
        writesAnything_ |= writesAnything(node);
        writesElements_ |= node->is(Node::kWritesElements);
        if (node->op == Op::kStore && !written_.contains(node->access.location)) written_.add(node->access.location);
      }
    }
    for (Block* block : loop_.blocks) {
      bool mayMove = preheader_.isFrequent(block);
      block->nodes.removeIf([&](Node* node) {
        for (Node*& input : node->inputs) input = resolve(input);
        if (mayMove && tryHoisting(node)) return true;
        isBehindTest_ |= node->op == Op::kGuard || node->op == Op::kBranch || node->op == Op::kSwitch;
        return false;
      });
    }
  }

 private:
  static bool writesAnything(const Node* node) {
    return node->is(Node::kOrdered) || node->op == Op::kCall || node->op == Op::kLock ||
           (node->op == Op::kStore && node->access.location == kAnywhere);
  }

  bool mayHoistLoad(const Node* load) const {
    Location location = load->access.location;
    if (load->is(Node::kOrdered | Node::kUnique) || location == kAnywhere || isBehindTest_) return false;
    if (location == kLengthLocation || location == kMetadataLocation) return true;
    if (written_.contains(location) || (writesAnything_ && !load->is(Node::kFinal))) return false;
    return isField(location) || !writesElements_;
  }

  bool tryHoisting(Node* node) {
    if (!node->isPure() && node->op != Op::kLoad && node->op != Op::kGuard) return false;
    if (!std::ranges::all_of(node->inputs, [&](const Node* input) { return loop_.isInvariant(input); })) return false;
    if (node->op == Op::kGuard) {
      Reason reason = loop_.runsEveryRound(node->block) ? Reason::kInvariant : Reason::kOccasionalInvariant;
      if (!preheader_.mayGuess(reason) || !preheader_.mayGuess(Reason::kInvariant)) return false;
      if (node->test == Test::kStorable && isBehindTest_) return false;
      node->state = preheader_.state();
      node->trap = preheader_.trapFor(reason);
    } else if (node->op == Op::kLoad) {
      if (!mayHoistLoad(node)) return false;
    } else if (isBehindTest_ && isDivision(node->op)) {
      return false;
    }
    Node* twin = findTwin(node);
    if (twin == nullptr) {
      preheader_.append(node);
    } else if (node->op != Op::kGuard) {
      node->replacement = twin;
    }
    return true;
  }

  // The parser forgot memory at the loop's header, so the same value is often at hand just before it.
  Node* findTwin(const Node* node) const {
    int budget = 64;
    bool readsMemory = node->op == Op::kLoad && node->access.location > kMetadataLocation;
    for (const Block* block = loop_.preheader(); budget > 0; block = block->predecessors[0]) {
      for (uint32_t i = block->nodes.size(); i-- > 0 && budget-- > 0;) {
        Node* other = block->nodes[i];
        if (other->isLike(*node) && !other->is(Node::kOrdered | Node::kUnique)) return other;
        bool overlaps = other->op == Op::kStore && other->access.location == node->access.location;
        if (readsMemory && (overlaps || writesAnything(other) || other->is(Node::kWritesElements))) return nullptr;
      }
      if (block->predecessors.size() != 1) break;
    }
    return nullptr;
  }

  Preheader& preheader_;
  const Loop& loop_;
  bool isBehindTest_ = false;  // any test that stays in the loop may be what makes a later load or division safe
  bool writesAnything_ = false;
  bool writesElements_ = false;
  List<Location> written_;
};

}  // namespace

void hoistInvariants(Preheader& preheader) { Hoister(preheader).run(); }

}  // namespace tosca::jit
