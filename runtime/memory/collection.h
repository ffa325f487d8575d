// The runtime's side of a collection: it shows the collector every root, and afterwards logs, advances the
// soft-reference clock and wakes the Reference Handler.
#pragma once

#include <cstdint>

#include "gc/heap.h"
#include "runtime/threads/thread.h"

namespace tosca {

// Null if there is no room even after collecting. Throws nothing.
Object* collectAndAllocate(Thread* thread, size_t bytes);

struct CollectionRecord {
  gc::CollectionReport report;
  const char* cause = nullptr;  // null if there has been no such collection
  int64_t endNanos = 0;         // of uptime
};
// These change only with the world stopped, and before observers hear that a collection has finished.
const CollectionRecord& lastYoungCollection();
const CollectionRecord& lastFullCollection();
const CollectionRecord& lastCollection();

// The references that collections have cleared, for the Reference Handler. The first two never collect.
bool hasPendingReferences();
Object* takePendingReferences();
void waitForPendingReferences(Thread* thread);

// ---- The parts of the root set that live in this folder ----

void visitGlobalRoots(gc::RootVisitor& visitor);
void sweepWeakGlobalRoots(const gc::Liveness& liveness);
void visitWeakGlobalRoots(gc::RootVisitor& visitor);

}  // namespace tosca
