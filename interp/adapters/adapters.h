// Generating the stubs that only the interpreter uses (threaded/transitions.h).
#pragma once

namespace tosca {
struct Method;
}

namespace tosca::interp {

// A snapshot holds the addresses of `initialEntries`, which must not depend on the flags. So this comes before
// anything else takes code space.
void reserveInitialEntries();

// transition_stubs.cpp: from a handler into C++, and back into threaded code.
void generateTransitionStubs();
// method_entries.cpp: the ways into a method, from C++, threaded code and compiled code.
void generateMethodEntries();
// continuations.cpp: into a continuation and out of it.
void generateContinuationStubs();
// foreign_stubs.cpp: to C functions and back. They are generated when the runtime asks for them.
void offerForeignStubs();
// jni_stubs.cpp: makes a stub the compiled entry of a method, if that has called a JNI function. Returns whether the
// entry has changed. One thread at a time.
bool useJniStub(Method* method);

}  // namespace tosca::interp
