// The little JSON that the VM writes itself.
#pragma once

#include <string>
#include <string_view>

namespace tosca::interp {

// A JSON string, in ASCII, of a name in the class file's modified UTF-8.
std::string quoted(std::string_view name);

// Appends to a list or an object whose opening bracket is written already.
void appendItem(std::string& json, std::string_view item);

// Says why on standard error if it cannot. `mode` is fopen's.
void writeReport(const char* path, const char* mode, std::string_view text);

}  // namespace tosca::interp
