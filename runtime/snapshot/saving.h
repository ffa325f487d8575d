// Making a snapshot.
#pragma once

#include <string>

namespace tosca {
class Thread;
}

namespace tosca::snapshot {

// Takes an attached thread and an empty heap.
[[noreturn]] void saveAndExit(Thread* thread, const std::string& home, const std::string& path);

// Makes every method of the boot loader one that has never run. Only for a VM that is being saved or restored.
void resetMethods();

}  // namespace tosca::snapshot
