// `tosca-lab top PID`: a live view of a running VM's threads and memory, in the terminal. It asks the VM for a sample
// (connection.h), turns that into lines of text (view.h), and prints them or keeps them on the screen (screen.h).
#pragma once

#include <cstdint>

namespace tosca::lab {

struct TopOptions {
  int process = 0;
  bool once = false;
  bool blockers = false;
  int64_t thread = 0;  // 0 is none
  double intervalSeconds = 1;
};

void top(const TopOptions& options);

}  // namespace tosca::lab
