// The dashboard's terminal interface.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/base/function_ref.h"
#include "tools/lab/top/view.h"

namespace tosca::lab {

// Takes a new sample, with the stack of that thread if there is one.
using Sampling = FunctionRef<VmSample(std::optional<int64_t> thread)>;

// Until the user quits. If sampling throws, the terminal is restored first.
void runTopScreen(Sampling takeSample, int periodMillis, std::optional<int64_t> thread, bool showsBlockers);

}  // namespace tosca::lab
