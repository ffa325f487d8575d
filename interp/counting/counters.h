// Each thread has an array of counters to itself, so that counting is exact without a locked instruction. A counter is
// an index into all of these arrays, and its value their sum.
#pragma once

#include <cstdint>
#include <vector>

namespace tosca::interp {

// CountPayload::step is the first of these. A step that is no call has only kRuns.
enum StepCounter : uint8_t { kRuns, kTableCalls, kCallCounters };
// CountPayload::binding is the first of these, which belong to the method that a call site is bound to.
enum BindingCounter : uint8_t { kFramedCalls, kFramelessCalls, kBindingCounters };

// Before any other of these. False if there is no memory for one thread's array.
[[nodiscard]] bool makeFirstCounters();
// Sees to it that there are enough for the largest method. Needs interpreterLock.
[[nodiscard]] bool prepareCounters();
// Whether a thread or a call site has had to go without counters of its own.
bool haveCountsBeenLost();

// The first of `count` new ones. Needs interpreterLock.
uint32_t allocateCounters(uint32_t count);
// All their values. Needs interpreterLock.
std::vector<uint64_t> readCounters();

}  // namespace tosca::interp
