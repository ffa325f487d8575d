// The life of compiled code: it is installed, retired when a speculation fails, invalidated when an assumption does,
// and freed once no frame runs it.
//
// Its object constants, and the loaders of the classes that it mentions, are weak while no frame runs it: if one of
// them dies, so does the code.
#pragma once

#include "jit/code/compiled_code.h"
#include "runtime/interfaces/observer.h"

namespace tosca::jit {

// Under compilerLock: the code that is in use for that entry, or null.
CompiledCode* findCode(const Job& job);

// Makes calls go to the code, and retires any older, unless an assumption has failed meanwhile; then it is destroyed.
bool installCode(CompiledCode* code);

// Unless the trap was expected, retires the code, and sees to it that the speculation is not made again.
void noteTrap(CompiledCode& code, Trap trap);

// Ends the probations that are over, and returns the nanoseconds until the next one is; INT64_MAX if there is none.
int64_t endProbations(Thread* thread);

// These need the world stopped.
void invalidate(CompiledCode& code);
void invalidateAllCode();  // and the compilation that is under way
void invalidateFramesOf(Thread* thread);
void freeRetiredCode();

// Hears about new classes, call sites and collections.
Observer& codeCacheObserver();

}  // namespace tosca::jit
