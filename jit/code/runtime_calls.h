// What compiled code asks of the runtime about instructions that were not linked when it was compiled. Code that keeps
// asking is compiled again.
#pragma once

#include <cstdint>

#include "runtime/objects/method.h"
#include "runtime/threads/thread.h"

namespace tosca::jit {

// Carries out the instruction at `bci`, which is no call. With one operand, `first` and `last` are both it; a
// multianewarray has its lengths in an int array.
Value runUnlinked(Thread* thread, Method* method, uint32_t bci, Value first, Value last);

// What the call at `bci` runs for that receiver, with its class initialised.
Method* linkCallSite(Thread* thread, Method* method, uint32_t bci, Object* receiver);
// Of a call that is linked; null if it has none.
Object* appendixAt(Thread* thread, Method* method, uint32_t bci);

// For an exception that leaves a method which was inlined late.
void throwAgain(Thread* thread, Object* exception);

// For an allocation that is not where the program has it, and whose OutOfMemoryError the wrong handlers would see. This
// takes back any such error and drops the top frame's code, so that the interpreter meets the full heap in the right
// place.
void retryInInterpreter(Thread* thread);
Object* allocateInstanceOrRetry(Thread* thread, Class* type);
Array* allocateArrayOrRetry(Thread* thread, Class* type, int32_t length);

// A leaf: System.identityHashCode.
Value identityHashOf(Object* object);

// A leaf with the arguments of System.arraycopy, for primitive elements of that size and ranges that exist.
const void* uncheckedCopyFor(int elementShift);

}  // namespace tosca::jit
