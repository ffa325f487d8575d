// Lets a load or store do the arithmetic around it, as x86's addresses and narrow moves can.
//
//   I3 = Add I2, 1
//   I4 = Load L1, I3 B[16]      becomes      I5 = Load L1, I2 Z[17]      if I2 is not negative
//   I5 = And I4, 255
//
// The address is the same, but no longer the one that its witnesses speak of. So this is the start of lowering: no
// node moves afterwards.
#include "jit/passes/passes.h"

namespace tosca::jit {

using classfile::Opcode;

namespace {

constexpr int64_t kLargestDistance = 1 << 16;

class AddressFolder {
 public:
  bool run(const Block& block) {
    for (Node* node : block.nodes) {
      if (node->op == Op::kAnd) absorbMask(node);
      if (node->op == Op::kStore) absorbTruncation(node);
      const size_t addressInputs = node->inputs.size() - (node->op == Op::kStore ? 1 : 0);
      if ((node->op != Op::kLoad && node->op != Op::kStore) || addressInputs != 2) continue;
      if (isElement(node->access.aliasClass)) absorbConstant(node);
      if (node->access.aliasClass == kAnywhere) absorbNullBase(node);
    }
    return hasChanged_;
  }

 private:
  // An address takes its index as unsigned. So the rest of the sum must not be negative, though the sum is not.
  void absorbConstant(Node* access) {
    Node* index = access->inputs[1];
    if (index->op != Op::kAdd || index->inputs[1]->op != Op::kConstant) {
      lastIndex_ = index;
      return;
    }
    Node* rest = index->inputs[0];
    const int64_t distance = index->inputs[1]->bits;
    const int64_t lowest = distance < 0 ? INT32_MIN - distance : 0;
    if (std::abs(distance) > kLargestDistance || (rest->range.low < lowest && rest != lastIndex_)) return;
    access->inputs[1] = rest;
    access->access.offset += static_cast<int32_t>(distance << access->access.scale);
    hasChanged_ = true;
  }

  // Unsafe reaches native memory with a null base and the address for an offset, which is often a sum.
  void absorbNullBase(Node* access) {
    const Node* address = access->inputs[1];
    if (!access->inputs[0]->isConstant(0) || access->access.scale != 0 || address->op != Op::kAdd) return;
    Node* index = address->inputs[1];
    if (index->op == Op::kShl && index->inputs[1]->op == Op::kConstant && index->inputs[1]->range.isWithin({1, 3})) {
      access->access.scale = index->inputs[1]->bits;
      index = index->inputs[0];
    }
    access->inputs[0] = address->inputs[0];
    access->inputs[1] = index;
    hasChanged_ = true;
  }

  // A boolean is loaded as an unsigned byte, and a char as an unsigned short.
  void absorbMask(Node* mask) {
    Node* load = mask->inputs[0];
    if (load->op != Op::kLoad || load->uses != 1) return;
    const Type type = load->access.type == Type::kByte ? Type::kBoolean : Type::kChar;
    const bool isSigned = load->access.type == Type::kByte || load->access.type == Type::kShort;
    if (!isSigned || !mask->inputs[1]->isConstant(type == Type::kBoolean ? UINT8_MAX : UINT16_MAX)) return;
    load->access.type = type;
    load->range = mask->range;
    mask->replacement = load;
    hasChanged_ = true;
  }

  // A narrow store cuts its value anyway.
  void absorbTruncation(Node* store) {
    const Node* value = store->storedValue();
    if (value->op != Op::kConvert || value->opcode < Opcode::kI2b || value->uses != 1) return;
    if (sizeShift(classfile::infoOf(value->opcode).type) < sizeShift(store->access.type)) return;
    store->inputs.back() = value->inputs[0];
    hasChanged_ = true;
  }

  const Node* lastIndex_ = nullptr;  // of an access in this block, so it is not negative
  bool hasChanged_ = false;
};

}  // namespace

bool foldAddresses(Compilation& compilation) {
  bool hasChanged = false;
  for (const Block* block : compilation.graph.blocks) hasChanged |= AddressFolder().run(*block);
  compilation.graph.isLowered = true;
  return hasChanged;
}

}  // namespace tosca::jit
