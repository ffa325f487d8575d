// The commands of tosca-lab, with their options and their help.
#pragma once

#include "tools/lab/common/process.h"

namespace tosca::lab {

// Runs the command that `words` name, and gives the exit status: 0, or 2 if they cannot be parsed. Throws a Failure.
int runCommandLine(const Arguments& words);

}  // namespace tosca::lab
