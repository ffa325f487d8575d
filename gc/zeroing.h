// New objects start as zeroes, and zeroing memory that is not in the cache would be much of the cost of allocating.
#pragma once

namespace tosca::gc {

// A thread's buffer is zeroed this much at a time. Generated code prefetches as far ahead with each allocation, so the
// next step arrives while the program works.
constexpr int kZeroingStepBytes = 8 << 10;

}  // namespace tosca::gc
