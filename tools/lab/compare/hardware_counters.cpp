#include "tools/lab/compare/hardware_counters.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

namespace tosca::lab {

// The lab's own counters never start. A child inherits them, starts its copies at exec, and adds them in at its end.
HardwareCounters::HardwareCounters() {
  constexpr perf_hw_id kEvents[] = {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_BRANCH_MISSES};
  for (size_t i = 0; i < kNames.size(); i++) {
    perf_event_attr event{};
    event.type = PERF_TYPE_HARDWARE;
    event.size = sizeof event;
    event.config = kEvents[i];
    event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    event.disabled = event.inherit = event.enable_on_exec = event.exclude_kernel = event.exclude_hv = 1;
    descriptors_[i] = FileDescriptor(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
    if (descriptors_[i].isOpen()) continue;
    refusal_ = std::string("perf_event_open: ") + std::strerror(errno);
    if (errno == EACCES || errno == EPERM) refusal_ = "the kernel does not permit them; see kernel.perf_event_paranoid";
    if (errno == ENOENT || errno == EOPNOTSUPP) refusal_ = "this machine shows none, as is usual in a virtual one";
  }
}

std::array<double, HardwareCounters::kNames.size()> HardwareCounters::read() const {
  std::array<double, kNames.size()> counts{};
  for (size_t i = 0; i < kNames.size(); i++) {
    struct {
      uint64_t value, enabled, running;
    } reading{};
    // The kernel may have shared the counter with other events for part of the time.
    if (::read(descriptors_[i].get(), &reading, sizeof reading) > 0 && reading.running != 0) {
      counts[i] = static_cast<double>(reading.value) * reading.enabled / reading.running;
    }
  }
  return counts;
}

}  // namespace tosca::lab
