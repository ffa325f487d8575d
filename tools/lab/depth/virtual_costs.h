// The section of `depth`'s report that sets a parked virtual thread beside platform threads of each size.
#pragma once

#include "tools/lab/common/json.h"
#include "tools/lab/experiment/report.h"

namespace tosca::lab {

// Whether a row of results describes virtual threads. Files of the first release do not say.
inline bool isVirtual(const Json& row) { return row.value("virtual", Json()) == true; }

// From the members `threads` and `virtual_threads`. Nothing if the second is missing or empty.
void addVirtualCosts(Report& report, const Json& results);

}  // namespace tosca::lab
