// What a stack holds at the moment it overflows (-XX:OverflowsFile), for `tosca-lab depth`.
#pragma once

namespace tosca {
class Thread;
}

namespace tosca::interp {

// Before the thread's pending exception is unwound. Never collects.
void reportIfOverflow(Thread* thread);

}  // namespace tosca::interp
