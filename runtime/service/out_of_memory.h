// What the user's flags ask for when memory runs out: a heap dump, commands, a crash report or an exit, in that order.
#pragma once

#include "runtime/threads/thread.h"

namespace tosca::service {

// Each is done once, by the first thread to come. The others throw their errors meanwhile.
void actOnOutOfMemory(Thread* thread, const char* message);

}  // namespace tosca::service
