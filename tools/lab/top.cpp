#include "tools/lab/top.h"

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <clocale>
#include <memory>

#include "tools/lab/top_connection.h"
#include "tools/lab/top_screen.h"

namespace tosca::lab {
namespace {

constexpr int kFirstSampleMicros = 200'000;  // a thread's share of the CPU is the difference between two samples

struct TopOptions {
  int process = 0;
  bool once = false;
  bool blockers = false;
  int64_t thread = 0;
  double seconds = 1;
};

void print(const ViewLines& lines) {
  for (const ViewLine& line : lines) fmt::print("{}\n", line.text.substr(0, line.text.find_last_not_of(' ') + 1));
}

void runTop(const TopOptions& options) {
  std::setlocale(LC_CTYPE, "");
  const VmConnection vm(options.process);
  VmSample last;
  const auto takeSample = [&](std::optional<int64_t> thread) {
    return last =
               VmSample::parse(options.process, vm.request("dashboard", thread ? std::to_string(*thread) : ""), last);
  };
  const std::optional<int64_t> thread = options.thread != 0 ? std::optional(options.thread) : std::nullopt;
  takeSample(std::nullopt);
  if (thread && last.findThread(*thread) == nullptr) {
    throw std::runtime_error(fmt::format("The VM {} has no thread #{}", options.process, *thread));
  }
  usleep(kFirstSampleMicros);
  if (!options.once && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0) {
    return runTopScreen(takeSample, static_cast<int>(options.seconds * 1000), thread, options.blockers);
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

}  // namespace

void addTopCommand(CLI::App& app) {
  const auto options = std::make_shared<TopOptions>();
  CLI::App* top = app.add_subcommand("top", "Watch the threads and memory of a running Tosca VM");
  top->add_option("PID", options->process, "The VM's process id, as jps lists it")
      ->required()
      ->check(CLI::Range(1, INT32_MAX).description(""));
  top->add_flag("--once", options->once, "Print the dashboard as text and exit, as happens without a terminal");
  CLI::Option* thread = top->add_option("-t,--thread", options->thread, "Show the stack of the thread with this ID")
                            ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  top->add_flag("-b,--blockers", options->blockers, "Show who blocks whom")->excludes(thread);
  top->add_option("-i,--interval", options->seconds, "Seconds between updates")
      ->check(CLI::Range(0.1, 3600.0))
      ->capture_default_str();
  top->callback([options] { runTop(*options); });
}

}  // namespace tosca::lab
