// The text of jstack, in HotSpot's format, which is what analysers read.
#pragma once

#include <string>

#include "runtime/threads/thread.h"

namespace tosca::service {

class LockGraph;

struct ThreadDumpOptions {
  bool synchronizers = false;  // -l: the locks of java.util.concurrent that each thread owns
  bool extended = false;       // -e: what each thread has allocated
};

// Never collects, so it works with a full heap.
std::string dumpThreads(Thread* thread, ThreadDumpOptions options);
// For SIGQUIT: the threads and a summary of the heap, on standard output.
void printThreadDump(Thread* thread);

// A thread's frames, each followed by the locks that it wants and holds. The world is stopped.
void forEachStackLine(Thread* thread, const LockGraph& locks, FunctionRef<void(const std::string&)> action);

}  // namespace tosca::service
