// What the VM says when it dies of a fault.
#pragma once

#include <csignal>

#include "runtime/threads/thread.h"

namespace tosca {

// Writes to standard error and aborts. `thread` may be null. A further fault, while it reads the wreckage, ends only
// the section that it is writing.
[[noreturn]] void reportCrash(Thread* thread, const siginfo_t& info, const ucontext_t& context);

}  // namespace tosca
