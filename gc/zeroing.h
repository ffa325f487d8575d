// New objects start as zeroes, and zeroing memory that is not in the cache would be much of the cost of allocating.
#pragma once

namespace tosca::gc {

// A thread's buffer is zeroed this much at a time. Generated code prefetches a little further ahead with each
// allocation, so the whole of the next step arrives while the program works. Both fit a corner of the first-level
// cache.
constexpr int kZeroingStepBytes = 4 << 10;
constexpr int kPrefetchAheadBytes = 6 << 10;

}  // namespace tosca::gc
