// The report of `tosca-lab compare`.
#pragma once

#include "tools/lab/experiment/experiment.h"

namespace tosca::lab {

Report compareReport(const Json& results);

}  // namespace tosca::lab
