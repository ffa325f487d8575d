#include "tools/lab/top/top.h"

#include <fmt/core.h>
#include <unistd.h>

#include "tools/lab/common/failure.h"
#include "tools/lab/top/connection.h"
#include "tools/lab/top/screen.h"

namespace tosca::lab {
namespace {

constexpr int kFirstSampleMicros = 200'000;  // a thread's share of the CPU is the difference between two samples

void print(const ViewLines& lines) {
  for (const ViewLine& line : lines) fmt::print("{}\n", withoutTrailingSpaces(line.text));
}

}  // namespace

void top(const TopOptions& options) {
  const VmConnection vm(options.process);
  VmSample last;
  const auto takeSample = [&](std::optional<int64_t> thread) {
    last = VmSample::parse(options.process, vm.request("dashboard", thread ? std::to_string(*thread) : ""), last);
    return last;
  };
  const std::optional<int64_t> thread = options.thread != 0 ? std::optional(options.thread) : std::nullopt;
  takeSample(std::nullopt);
  if (thread && last.findThread(*thread) == nullptr) {
    fail("the VM {} has no thread #{}", options.process, *thread);
  }
  usleep(kFirstSampleMicros);
  if (!options.once && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0) {
    return runTopScreen(takeSample, static_cast<int>(options.intervalSeconds * 1000), thread, options.blockers);
  }

  const VmSample sample = takeSample(thread);
  if (thread) return print(viewStack(sample, *thread));
  if (!options.blockers) {
    for (const ViewLines& part : {viewMemory(sample), viewThreads(sample)}) {
      print(part);
      fmt::print("\n");
    }
  }
  print(viewBlockers(sample));
}

}  // namespace tosca::lab
