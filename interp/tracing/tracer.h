// Tracing (-XX:+TraceBytecodes, and `tosca-lab trace`): the state of the top frame before each instruction.
//
// The chosen methods run their ordinary handlers, with a probe before each (watcher.h). At a probe the tracer reads the
// real frame, the saved cache registers and the heap. Nothing is simulated, and other methods run at full speed.
#pragma once

namespace tosca::interp {

// Does nothing unless the flags ask for a trace. If they do it turns the compiler off, so it comes before that is
// installed.
void installTracer();

}  // namespace tosca::interp
