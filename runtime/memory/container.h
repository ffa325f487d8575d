// The limits that a container puts on the process, from control groups of version 1 or 2. Each is 0 if there is none.
#pragma once

#include <cstdint>
#include <string>

namespace tosca {

// `root` comes before /proc and /sys in the paths that are read.
uint64_t containerMemoryLimit(const std::string& root = {});
int containerProcessorLimit(const std::string& root = {});  // the quota, rounded up

// The default largest heap. As in HotSpot, a small container gives up to half of its memory whatever the percentage.
uint64_t heapShareOf(uint64_t memoryBytes, int64_t percentage);

}  // namespace tosca
