// `tosca-lab depth`: overflows the stack at each size on each engine, and then measures what such stacks cost.
#pragma once

#include "tools/lab/experiment/experiment.h"

namespace tosca::lab {

struct DepthOptions : ExperimentOptions {
  Strings stackSizes = {"256k", "1m"};
  bool skipsPeers = false;
  bool skipsThreads = false;
};

void depth(const DepthOptions& options);

}  // namespace tosca::lab
