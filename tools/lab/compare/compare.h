// `tosca-lab compare`: one counted run on each interpreter, then rounds of timed runs on every engine.
#pragma once

#include "tools/lab/experiment/experiment.h"

namespace tosca::lab {

struct CompareOptions : ExperimentOptions {
  Strings methods;
  std::string ignored;
  std::string methodsCsvFile;
  bool skipsCounts = false;
};

void compare(const CompareOptions& options);

}  // namespace tosca::lab
