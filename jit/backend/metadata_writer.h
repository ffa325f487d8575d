// Writes the sites and states that jit/code/metadata.h describes.
#pragma once

#include "jit/backend/plan.h"
#include "jit/code/metadata.h"

namespace tosca::jit {

class MetadataWriter {
 public:
  // `usedObjects` gets the constants that states mention.
  MetadataWriter(const Plan& plan, BitSet usedObjects)
      : plan_(plan), usedObjects_(usedObjects), mark_(plan.graph.newMark()) {}

  // In the order of the code. `landingPad` is an offset, or zero.
  void addSafepoint(uint32_t pcOffset, const Node* node, uint32_t landingPad);
  // `guard` has the state and the trap, and `node` the registers.
  void addTrap(uint32_t pcOffset, SiteKind kind, const Node* guard, const Node* node);

  Metadata finish() const;

 private:
  void write(uint64_t number) {
    constexpr uint32_t kLongestNumber = 10;
    if (size_ + kLongestNumber > capacity_) grow();
    size_ = writeNumber(stream_ + size_, number) - stream_;
  }
  void grow();
  uint32_t addState(FrameState* state);
  void writeValue(const Node* value);
  void writeRegisters(const Node* node);

  const Plan& plan_;
  BitSet usedObjects_;
  const uint32_t mark_;
  List<Site> sites_;
  List<State> states_;
  uint8_t* stream_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace tosca::jit
