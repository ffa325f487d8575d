// Checks that every root and field points at the start of an object, and that the write barrier saw every pointer from
// the old generation to the young. Dead objects are checked too: until they are collected, so are their targets.
#pragma once

#include "gc/generations.h"
#include "gc/live_map.h"

namespace tosca::gc {

// Borrows the clear `map`. Tells the client of each bad reference, and returns whether there was none.
bool verifyHeap(const Generations& generations, const LiveMap& map, Client& client, const ReferenceLayout& layout);

}  // namespace tosca::gc
