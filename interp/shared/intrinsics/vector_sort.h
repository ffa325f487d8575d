// Highway's vectorised quicksort, for AVX2. It has a file of its own since it takes long to compile.
#pragma once

#include <cstdint>
#include <span>

namespace tosca::interp {

bool hasVectorSort();

// No other thread may write to the keys meanwhile.
void vectorSort(std::span<int32_t> keys);
void vectorSort(std::span<int64_t> keys);

}  // namespace tosca::interp
