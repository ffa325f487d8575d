// A field that a loop reads and writes becomes a phi, so no round waits for the store of the one before. The stores
// stay, so memory is right at every exit and for every frame state.
//
//   loop:                                I1 = Load R0 .position
//     I2 = Load R0 .position             loop:
//     I3 = Add I2, 4          becomes      I2 = Phi I1, I3
//     Store R0, I3 .position               I3 = Add I2, 4
//                                          Store R0, I3 .position
//
// Its invariant: only those stores can change the field. So the loop has nothing that orders memory, and stores to that
// field of no other object, which might be the same.
#include "jit/passes/loops.h"
#include "jit/support/pointer_map.h"

namespace tosca::jit {

namespace {

// Each takes a register, and a walk over the loop.
constexpr uint32_t kMostFields = 4;

class FieldCarrier {
 public:
  explicit FieldCarrier(Preheader& preheader) : preheader_(preheader), loop_(preheader.loop()) {}

  void run() {
    List<Node*> loads;
    for (const Block* block : loop_.blocks) {
      for (Node* node : block->nodes) {
        if (node->has(Traits::kOrders)) return;
        if (node->op == Op::kStore) stores_.add(node);
        auto isSameField = [&](const Node* load) { return load->access == node->access; };
        if (node->op == Op::kLoad && loads.size() < kMostFields && preheader_.isFrequent(block) && canMove(node) &&
            std::ranges::none_of(loads, isSameField)) {
          loads.add(node);
        }
      }
    }
    for (const Node* load : loads) {
      auto isHarmless = [&](Node* store) {
        return store->access.aliasClass != load->access.aliasClass ||
               (isOfSamePlace(store, load) && isStoredWhole(store));
      };
      auto writes = [&](const Node* store) { return isOfSamePlace(store, load); };
      if (std::ranges::any_of(stores_, writes) && std::ranges::all_of(stores_, isHarmless)) carry(*load);
    }
  }

 private:
  // A reference would have to bring what is known of its class round the loop.
  bool canMove(const Node* load) const {
    auto isInvariant = [&](Node* node) { return loop_.isInvariant(resolve(node)); };
    return isField(load->access.aliasClass) && load->type != Type::kReference && !load->is(Node::kUnique) &&
           isInvariant(load->inputs[0]) && std::ranges::all_of(load->dependences, isInvariant);
  }

  static bool isOfSamePlace(const Node* node, const Node* load) {
    return node->access == load->access && resolve(node->inputs[0]) == resolve(load->inputs[0]) &&
           !node->is(Node::kUnique);
  }

  static bool isStoredWhole(const Node* store) {
    return isFloating(store->access.type) ||
           resolve(store->storedValue())->range.isWithin(rangeOfType(store->access.type));
  }

  // As the parser does for a local: each block starts with its predecessors' value, or a phi of them.
  void carry(const Node& load) {
    Graph& graph = preheader_.graph();
    Node* first = graph.newNode(Op::kLoad, load.type, {resolve(load.inputs[0])});
    first->access = load.access;
    first->range = load.range;
    first->origin = load.origin;
    for (Node* witness : load.dependences) first->dependences.add(resolve(witness));
    preheader_.adopt(first);

    PointerMap<Node*> valueAfter;
    valueAfter[loop_.preheader()] = first;
    List<Node*> phis;
    for (Block* block : loop_.blocks) {
      Node* value = valueAfter[block->predecessors[0]];
      if (std::ranges::any_of(block->predecessors, [&](const Block* from) { return valueAfter[from] != value; })) {
        value = graph.addPhi(block, load.type);
        value->range = first->range;
        phis.add(value);
      }
      block->nodes.removeIf([&](Node* node) {
        if ((node->op != Op::kLoad && node->op != Op::kStore) || !isOfSamePlace(node, first)) return false;
        if (node->op == Op::kLoad) return replaceValue(node, value);
        value = resolve(node->storedValue());
        return false;
      });
      valueAfter[block] = value;
    }
    for (Node* phi : phis) {
      for (uint32_t edge = 0; edge < phi->inputs.size(); edge++)
        phi->inputs[edge] = valueAfter[phi->block->predecessors[edge]];
    }
  }

  Preheader& preheader_;
  const Loop& loop_;
  List<Node*> stores_;
};

}  // namespace

void carryFields(Preheader& preheader) { FieldCarrier(preheader).run(); }

}  // namespace tosca::jit
