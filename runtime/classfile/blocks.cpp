#include <algorithm>
#include <numeric>

#include "runtime/classfile/flow.h"
#include "runtime/classfile/instruction.h"

namespace tosca::classfile {

Blocks::Blocks(const Code& code, uint32_t longestBlock) : code_(code), blockOfBci_(code.size() + 1) {
  split(longestBlock);
  connect();
  attachHandlers();
  sort();
  findLoopHeaders();
}

void Blocks::split(uint32_t longestBlock) {
  // Until a bci is given its block, its entry says whether one must start there.
  auto startBlock = [&](uint32_t bci) { blockOfBci_[bci] = 1; };
  startBlock(0);
  for (const ExceptionHandler& entry : code_.handlers) {
    for (uint32_t bci : {entry.start, entry.end, entry.handler}) startBlock(bci);
  }
  for (Instruction instruction : Instructions(code_)) {
    if (!instruction.info().endsBlock()) continue;
    instruction.forEachTarget(startBlock);
    startBlock(instruction.nextBci());
  }

  for (Instruction instruction : Instructions(code_)) {
    uint32_t bci = instruction.bci();
    if (blockOfBci_[bci] != 0 || bci - blocks_.back().start >= longestBlock) {
      Block fresh;
      fresh.index = size();
      fresh.start = bci;
      blocks_.push_back(fresh);
    }
    Block& block = blocks_.back();
    block.lastBci = bci;
    block.end = instruction.nextBci();
    std::fill(&blockOfBci_[bci], &blockOfBci_[block.end], block.index);
  }
  blockOfBci_[code_.size()] = static_cast<uint16_t>(size());
}

void Blocks::connect() {
  std::vector<uint32_t> lastPredecessor(size(), UINT32_MAX);
  std::vector<size_t> firstSuccessor(size() + 1);
  for (const Block& block : blocks_) {
    auto addSuccessor = [&](uint32_t bci) {
      uint32_t successor = blockOfBci_[bci];
      if (std::exchange(lastPredecessor[successor], block.index) != block.index) successors_.push_back(successor);
    };
    Instruction last(code_, block.lastBci);
    // In an old class, unreachable code may run off the end.
    if (last.info().fallsThrough() && block.end < code_.size()) addSuccessor(block.end);
    last.forEachTarget(addSuccessor);
    firstSuccessor[block.index + 1] = successors_.size();
  }
  for (Block& block : blocks_) {
    size_t first = firstSuccessor[block.index];
    block.successors = std::span(successors_).subspan(first, firstSuccessor[block.index + 1] - first);
  }
}

void Blocks::attachHandlers() {
  if (code_.handlers.empty()) return;
  // From the leaves up: a region at either edge of the range whose sibling lies outside cannot give way to its parent.
  auto forEachRegion = [&](const ExceptionHandler& entry, auto visit) {
    uint32_t low = size() + blockOfBci_[entry.start];
    for (uint32_t high = size() + blockOfBci_[entry.end]; low < high; low /= 2, high /= 2) {
      if (low % 2 == 1) visit(low++);
      if (high % 2 == 1) visit(--high);
    }
  };
  firstAttached_.resize(regionCount() + 1);
  for (const ExceptionHandler& entry : code_.handlers) {
    blocks_[blockOfBci_[entry.handler]].isHandler = true;
    forEachRegion(entry, [&](uint32_t region) { firstAttached_[region]++; });
  }
  std::partial_sum(firstAttached_.begin(), firstAttached_.end(), firstAttached_.begin());
  attached_.resize(firstAttached_.back());
  for (auto handler = static_cast<uint32_t>(code_.handlers.size()); handler-- > 0;) {
    forEachRegion(code_.handlers[handler], [&](uint32_t region) { attached_[--firstAttached_[region]] = handler; });
  }
}

// A depth-first search. Handlers are searched first and the fall-through last, which reversed is the natural order.
void Blocks::sort() {
  struct Visit {
    uint32_t block;
    uint32_t region;
    size_t successorsLeft;
  };
  std::vector<Visit> path;
  std::vector<bool> isVisited(size());
  std::vector<uint32_t> handlersSearched(regionCount());  // shared by all the blocks in a region
  auto enter = [&](const Block& block) {
    if (isVisited[block.index]) return;
    isVisited[block.index] = true;
    path.push_back({block.index, regionOf(block), block.successors.size()});
  };

  enter(blocks_[0]);
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.region != 0) {
      std::span<const uint32_t> handlers = handlersAttachedTo(visit.region);
      if (handlersSearched[visit.region] < handlers.size()) {
        enter(blockOfHandler(handlers[handlersSearched[visit.region]++]));
      } else {
        visit.region /= 2;
      }
    } else if (visit.successorsLeft > 0) {
      enter(blocks_[blocks_[visit.block].successors[--visit.successorsLeft]]);
    } else {
      order_.push_back(visit.block);
      path.pop_back();
    }
  }
  std::ranges::reverse(order_);
  for (uint32_t i = 0; i < order_.size(); i++) blocks_[order_[i]].order = i;
}

void Blocks::findLoopHeaders() {
  std::vector<bool> isDone(regionCount());
  // Going backwards, the first block to meet a region is the latest one in it.
  for (size_t i = order_.size(); i-- > 0;) {
    const Block& block = blocks_[order_[i]];
    auto noteEdge = [&](uint32_t target) { blocks_[target].isLoopHeader |= blocks_[target].order <= block.order; };
    for (uint32_t successor : block.successors) {
      blocks_[successor].predecessorCount++;
      noteEdge(successor);
    }
    for (uint32_t region = regionOf(block); region != 0 && !isDone[region]; region /= 2) {
      isDone[region] = true;
      for (uint32_t handler : handlersAttachedTo(region)) noteEdge(blockOfHandler(handler).index);
    }
  }
}

std::vector<uint32_t> Blocks::handlersOf(const Block& block) const {
  std::vector<uint32_t> handlers;
  for (uint32_t region = regionOf(block); region != 0; region /= 2) {
    for (uint32_t handler : handlersAttachedTo(region)) handlers.push_back(handler);
  }
  std::ranges::sort(handlers);
  return handlers;
}

}  // namespace tosca::classfile
