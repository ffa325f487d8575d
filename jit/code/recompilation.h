// The interpreter's profile is of a method's first few hundred calls, from all its callers. Code that stays hot is
// worth a better one, so it goes through the stages of compilation/compiler_record.h:
//
//   first --(stays hot)--> counting --(has counted enough)--> final
//                           ^    |                              |
//                           +----+ (has found new callees)      |
//                           +------------(a speculation fails)--+
//
// Code that is not final counts down at its polls, and at zero the method takes its next step. The old code runs until
// the new is installed. With -Xbatch no clock has a say, so that a run repeats.
#pragma once

#include "jit/code/compiled_code.h"

namespace tosca::jit {

// What a poll takes off the countdown: the one at the entry, and that of a loop.
constexpr int32_t kTicksPerCall = 8;
constexpr int32_t kTicksPerRound = 1;

// The first is for a new compilation, and the second for its code.
void chooseStage(Compilation& compilation);
void startCountdown(CompiledCode& code, Compilation& compilation);

// From a poll of the code. May collect.
void checkCountdown(Thread* thread, CompiledCode& code);

// How checkCountdown() asks for new code. The driver sets it.
extern void (*requestCompilation)(Thread* thread, const Job& job);

// When a compilation of a later stage has failed.
void stayAtFirstStage(CompilerRecord& record);

// Under compilerLock, when a speculation of code that is in use has failed.
void noteFailure(const CompiledCode& code);

}  // namespace tosca::jit
