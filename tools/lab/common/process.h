// Running a child process to its end, with no shell between. It never outlives its timeout, or the lab.
#pragma once

#include <cstdint>
#include <string>

#include "tools/lab/common/text.h"

namespace tosca::lab {

using Arguments = Strings;

struct Command {
  Arguments arguments;  // the first is looked up in PATH
  double timeoutSeconds = 600;
  std::string input = "/dev/null";
  std::string folder{};            // to run in; empty for the current one
  Strings environment{};           // NAME=VALUE, added to the lab's
  uint64_t addressSpaceBytes = 0;  // 0 is no limit
  bool sharesStreams = false;      // it reads and writes the lab's own, so the Outcome has no text
};

struct Outcome {
  static constexpr size_t kMostKeptBytes = size_t{64} << 20;  // of each stream

  bool succeeded() const { return !timedOut && signal == 0 && status == 0; }
  // Such as "exited with status 1", and the start of what it complained of.
  std::string explanation() const;
  // Throws a Failure that starts with `subject`, unless it succeeded.
  void require(const std::string& subject) const;

  std::string output;
  std::string errors;
  uint64_t outputBytes = 0;  // with those that were not kept
  int status = 0;
  int signal = 0;
  bool timedOut = false;
  double seconds = 0;  // by the wall clock
};

// Throws a Failure if it cannot be started, or if the user interrupts.
Outcome run(const Command& command);

}  // namespace tosca::lab
