// The life of compiled code: it is installed, retired when a guess fails, invalidated when an assumption does, and
// freed once no frame runs it.
//
// Its object constants, and the loaders of the classes that it mentions, are weak while no frame runs it: if one of
// them dies, so does the code.
#pragma once

#include "jit/code/compiled_code.h"
#include "runtime/threads/observer.h"

namespace tosca::jit {

// Makes calls go to the code, unless an assumption has failed meanwhile; then it is destroyed.
bool installCode(CompiledCode* code);

// Retires the code, and sees to it that the guess is not made again.
void noteWrongGuess(CompiledCode& code, Trap trap);

// These need the world stopped.
void invalidate(CompiledCode& code);
void invalidateFramesOf(Thread* thread);
void freeRetiredCode();

// Hears about new classes, call sites and collections.
Observer& codeCacheObserver();

}  // namespace tosca::jit
