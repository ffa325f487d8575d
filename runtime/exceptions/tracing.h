// Giving an exception its stack trace, of frames that need not be those of this moment. A trace that does not fit in
// the heap is left out.
#pragma once

#include "runtime/exceptions/backtrace.h"

namespace tosca {

// Throwable.fillInStackTrace.
void fillInStackTrace(Thread* thread, Object* throwable, TracedFrames frames);

// Does the constructor's work for a blank exception that the VM raises, and runs no Java.
void initializeRaised(Thread* thread, Object* throwable, Object* message, const TracedFrames& frames);

}  // namespace tosca
