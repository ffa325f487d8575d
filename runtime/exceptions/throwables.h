// The inside of a java.lang.Throwable. The VM reads and writes it directly, since it must be able to make and to report
// an exception when no Java can run: at the end of the stack, with the heap full, or before the library has started.
// Nothing here collects.
#pragma once

#include "runtime/base/java_type.h"

namespace tosca::throwables {

// Does what Throwable's constructor would, but for recording the stack.
void initialize(Object* throwable, Object* message);

// Each is null if there is none. backtrace.h says what a backtrace is.
Object* message(Object* throwable);
Object* cause(Object* throwable);
Object* backtrace(Object* throwable);

void setMessage(Object* throwable, Object* message);
// Of a NullPointerException, which then works it out from the bytecode at the top of its trace.
void leaveMessageToDemand(Object* throwable);
void setCause(Object* throwable, Object* cause);
void setBacktrace(Object* throwable, Object* backtrace);
// Puts a StackTraceElement[] in the place of the backtrace.
void setStackTrace(Object* throwable, Object* elements);

}  // namespace tosca::throwables
