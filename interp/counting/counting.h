// Exact counts of what the interpreter does (-XX:CountsFile), for `tosca-lab compare`.
//
// Every instruction has a probe before it, which adds one to a counter. Nothing else happens while the program runs:
// bytecodes, loads and stores are worked out at exit, from those counters, the listings and the handlers' machine code.
#pragma once

namespace tosca::interp {

// Comes before any method runs.
void startCounting();

}  // namespace tosca::interp
