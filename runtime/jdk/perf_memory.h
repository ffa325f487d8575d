// The counters that jps and jstat read, in the layout of HotSpot's perf data: a header, then one entry after another,
// each a name and a value. The VM and the library both add entries, and none is ever removed. This is the VM's own
// copy; service/ writes it to the file that tools map.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tosca::perf {

enum class Units : uint8_t { kNone = 1, kBytes, kTicks, kEvents, kString, kHertz };
enum class Variability : uint8_t { kConstant = 1, kMonotonic, kVariable };

constexpr size_t kHeaderBytes = 32;
constexpr size_t kMemoryBytes = size_t{64} << 10;

// Each returns the counter's value, zeroed. Once the memory is full, counters still work but tools do not see them.
// Null if malloc fails then.
int64_t* addLong(std::string_view name, Units units, Variability variability);
char* addBytes(std::string_view name, Units units, Variability variability, size_t length);

std::span<char> memory();
// The part that is in use, with every entry whole.
std::string copyMemory();

// The folder in which the VMs of that user publish, each under its process id.
constexpr std::string_view kFolderPrefix = "hsperfdata_";
std::string folderOf(std::string_view user);
std::string userName(uid_t user);

}  // namespace tosca::perf
