#include "runtime/threads/log.h"

#include <fmt/core.h>

#include <cstdio>

#include "runtime/threads/clock.h"

namespace tosca {

void logLine(std::string_view level, std::string_view tags, std::string_view text) {
  const int64_t millis = uptimeNanos() / kNanosPerMilli;
  printOutput(fmt::format("[{}.{:03}s][{}][{}] {}\n", millis / 1000, millis % 1000, level, tags, text));
}

void printOutput(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace tosca
