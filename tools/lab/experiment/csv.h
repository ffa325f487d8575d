// A list of JSON objects, for a spreadsheet.
#pragma once

#include <string>

#include "tools/lab/common/json.h"

namespace tosca::lab {

// A column for each member that is a number, a text or a list of words in some row.
std::string csvOf(const Json& rows);

}  // namespace tosca::lab
