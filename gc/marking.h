// The first half of a full collection: finding what is live, in both generations. Nothing moves.
#pragma once

#include "gc/heap.h"
#include "gc/live_map.h"
#include "gc/references.h"

namespace tosca::gc {

// Fills the clear `map`, settles references, and has the client sweep. Returns the live bytes.
size_t markLiveObjects(CollectionKind kind, const LiveMap& map, Client& client, ReferenceProcessor& references);

}  // namespace tosca::gc
