// Everything that the VM itself prints goes through here, so that a host without a console can take it over.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <string_view>

namespace tosca {

// What an embedder has given as its "vfprintf" option, or null.
inline int (*printHook)(FILE* stream, const char* format, va_list arguments) = nullptr;

// Unbuffered, so that it keeps its place among what Java prints.
void printTo(FILE* stream, std::string_view text);
void printWarning(std::string_view message);

}  // namespace tosca
