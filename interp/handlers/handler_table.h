// What the rest of the VM asks about generated handlers. threaded/handler.h is how they come to be.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/base/function_ref.h"

namespace tosca::interp {

// Takes no lock, so that a crash report can use it.
void forEachHandler(FunctionRef<void(uintptr_t begin, size_t bytes, const std::string& name)> action);

}  // namespace tosca::interp
