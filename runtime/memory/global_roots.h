// References that C++ and JNI keep for longer than a call. Any thread may make or free one while it is running, and
// nothing here collects.
#pragma once

#include "gc/heap.h"
#include "runtime/base/java_type.h"

namespace tosca {

// A slot that follows its object. A weak one becomes null when the object dies.
Object** newGlobalRoot(Object* object);
Object** newWeakRoot(Object* object);
void freeGlobalRoot(Object** slot);
void freeWeakRoot(Object** slot);
bool isGlobalRoot(Object* const* slot);
bool isWeakRoot(Object* const* slot);

// The phases of a collection, with the world stopped.
void visitGlobalRoots(gc::RootVisitor& visitor);
void sweepWeakGlobalRoots(const gc::Liveness& liveness);
void visitWeakGlobalRoots(gc::RootVisitor& visitor);

}  // namespace tosca
