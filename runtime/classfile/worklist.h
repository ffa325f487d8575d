// The nodes of a graph that a data-flow analysis has still to visit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

namespace tosca::classfile {

// Hands out nodes by rising rank, in sweeps: one added behind the current rank waits for the next sweep. With ranks in
// reverse post-order, ordinary code needs a sweep or two more than its loops are deep.
class Worklist {
 public:
  explicit Worklist(size_t ranks) : isWaiting_(ranks) {}

  bool empty() const { return heap_.empty(); }

  void add(uint32_t rank) {
    if (isWaiting_[rank]) return;
    isWaiting_[rank] = true;
    uint64_t sweep = (current_ >> 32) + (rank < static_cast<uint32_t>(current_) ? 1 : 0);
    heap_.push_back(sweep << 32 | rank);
    std::ranges::push_heap(heap_, std::greater());
  }

  uint32_t take() {
    std::ranges::pop_heap(heap_, std::greater());
    current_ = heap_.back();
    heap_.pop_back();
    auto rank = static_cast<uint32_t>(current_);
    isWaiting_[rank] = false;
    return rank;
  }

 private:
  std::vector<uint64_t> heap_;  // sweep and rank
  std::vector<bool> isWaiting_;
  uint64_t current_ = 0;
};

}  // namespace tosca::classfile
