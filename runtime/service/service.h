// What lets the JDK's tools look into a running VM. They come by three roads:
//
//   perf data    a file of counters that jps and jstat map, without the VM noticing        (perf_counters.h)
//   attach       a socket on which jstack, jcmd, jinfo and jmap send one command at a time (attach_listener.h)
//   management   the functions behind the platform MXBeans, and so behind jconsole         (management/)
//
// Most programs are never looked at, so nothing here starts before it is asked for, except the thread of the first.
#pragma once

#include <cstdint>

namespace tosca::service {

// Once the heap exists, and before any Java runs.
void install();

// When the VM was ready to run main(), in milliseconds since 1970.
int64_t startedAtMillis();

}  // namespace tosca::service
