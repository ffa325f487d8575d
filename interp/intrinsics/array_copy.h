#pragma once

#include "interp/intrinsics/intrinsics.h"

namespace tosca::interp::leaves {

// System.arraycopy. Declines whatever throws, and whatever needs a type check for each element.
LeafResult arrayCopy(Array* source, int32_t from, Array* destination, int32_t to, int32_t length);

}  // namespace tosca::interp::leaves
