// For a name that matches nothing.
#pragma once

#include "tools/lab/common/text.h"

namespace tosca::lab {

// A sentence that offers the names most like `wanted`, or nothing if there are none.
std::string suggest(const std::string& wanted, const Strings& names);

}  // namespace tosca::lab
