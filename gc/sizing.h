// How large the generations should be. Every decision follows from counts of bytes and none from the clock, so a
// program gets the same heap on a busy machine as on an idle one.
//
// A young collection costs what survives, whatever the size of eden. So eden starts small enough to stay in the cache,
// and grows while collections are costly for the allocation that they buy. A full collection costs what is live, so
// the old generation may grow by that much again before the next.
#pragma once

#include "gc/generations.h"
#include "gc/heap.h"

namespace tosca::gc {

class Sizing {
 public:
  // Both sizes in `config` are already chosen.
  Sizing(const Config& config, Generations& generations);

  // Each lays out the young generation for what comes next. `pendingBytes` is the allocation that is waiting, or zero
  // if the collection was asked for. `work` is the collection's cost, in bytes copied or their equivalent.
  void afterYoungCollection(size_t work, size_t pendingBytes);
  void afterFullCollection(size_t pendingBytes);

  // The old generation may hold this many bytes before a full collection is due.
  size_t oldLimit() const { return oldLimit_; }
  // An object that has survived this many young collections is promoted by the next.
  uint32_t promotionAge() const { return promotionAge_; }
  // Does an object of this size go straight to the old generation?
  bool isLarge(size_t bytes) const { return bytes > std::max(kAlwaysYoungBytes, generations_.eden.capacity() / 2); }

 private:
  size_t smallestEden() const;
  size_t largestEden() const;
  void adaptEden(size_t work, size_t pendingBytes);
  void fitEden(size_t pendingBytes);
  void placeYoungGeneration(size_t pendingBytes);
  void placeEden(size_t room);

  const Config& config_;
  Generations& generations_;
  size_t liveBytes_ = 0;  // after the last full collection, with the large object that was waiting
  size_t wantedEden_;
  size_t oldLimit_ = 0;
  uint32_t promotionAge_;
  size_t costlyWork_ = 0;     // of recent collections, since eden last grew
  int cheapCollections_ = 0;  // in a row
};

}  // namespace tosca::gc
