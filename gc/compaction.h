// The second half of a full collection: sliding all live objects, young ones too, to the bottom of the heap in their
// present order. The live map gives every new address, so one pass both moves objects and updates their slots.
//
// The bottom of the heap holds the longest-lived objects and few dead ones. This "dense prefix" stays in place, holes
// and all, and only those of its blocks that point beyond it are read at all.
#pragma once

#include "gc/generations.h"
#include "gc/live_map.h"

namespace tosca::gc {

// Leaves at most `allowedHoleBytes` of dead space, and the young generation to be placed anew.
void compact(CollectionKind kind, Generations& generations, const LiveMap& map, Client& client,
             const ReferenceLayout& layout, size_t allowedHoleBytes);

}  // namespace tosca::gc
