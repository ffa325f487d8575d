// For faults of the VM itself. Whatever a Java program or a user can cause gets an exception or a message instead.
#pragma once

#include <string_view>

namespace tosca {

// Prints the message and aborts.
[[noreturn]] void fatal(std::string_view message);

}  // namespace tosca
