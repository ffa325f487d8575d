// Making sense of one line of -XX:OverflowsFile: which frames recur, and how many of them the stack should hold.
#pragma once

#include "tools/lab/common/json.h"

namespace tosca::lab {

// Gives the members of a row of `depth`: method, depth, predicted, frame_bytes, stack_map and frames. The prediction
// uses the frames' layouts and the room that is left to them, and is null if any of them is compiled. Gives null if
// no frame recurs.
Json explainOverflow(const Json& overflow);

}  // namespace tosca::lab
