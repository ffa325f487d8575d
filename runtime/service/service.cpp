#include "runtime/service/service.h"

#include "runtime/base/flag_listing.h"
#include "runtime/base/flags.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/linking/exceptions.h"
#include "runtime/memory/allocation.h"
#include "runtime/service/attach_listener.h"
#include "runtime/service/management/management.h"
#include "runtime/service/memory_pools.h"
#include "runtime/service/out_of_memory.h"
#include "runtime/service/perf_counters.h"
#include "runtime/service/perf_map.h"
#include "runtime/service/temporary_files.h"
#include "runtime/service/thread_dump.h"
#include "runtime/threads/clock.h"
#include "runtime/threads/log.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/safepoint.h"

namespace tosca::service {
namespace {

int64_t startMillis = 0;

class Service final : public Observer {
  void vmStarted(Thread* thread) override {
    startMillis = readClock(CLOCK_REALTIME) / kNanosPerMilli;
    if (flags::UsePerfData) startPerfCounters(thread);
    prepareAttaching(thread);
  }

  void vmExiting() override {
    Thread* thread = Thread::current();
    if (flags::DumpPerfMapAtExit && thread != nullptr && isRunning(thread)) printOutput(writePerfMap(thread));
    removeTemporaryFiles();
  }

  void collectionFinished(const gc::CollectionReport& report) override {
    recordCollection(report);
    queueNotifications(report);
  }
};

constinit Service service;

}  // namespace

void install() {
  flags::MinHeapSize = flags::InitialHeapSize = heap().initialBytes();
  if (flags::PrintFlagsFinal) printOutput(flags::describeAll());
  addObserver(&service);
  onOutOfMemory = actOnOutOfMemory;
  onQuitSignal = [](Thread* thread) {
    if (!startListenerIfAsked(thread)) printThreadDump(thread);
  };
}

int64_t startedAtMillis() { return startMillis; }

}  // namespace tosca::service
