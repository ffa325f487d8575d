#include "runtime/base/output.h"

#include <fmt/core.h>

#include "runtime/base/flags.h"

namespace tosca {
namespace {

void callHook(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printHook(stream, format, arguments);
  va_end(arguments);
}

}  // namespace

// If this fails, there is nowhere left to say so.
void printTo(FILE* stream, std::string_view text) {
  if (printHook != nullptr) return callHook(stream, "%.*s", static_cast<int>(text.size()), text.data());
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void printWarning(std::string_view message) {
  if (flags::PrintWarnings) printTo(stderr, fmt::format("Tosca 64-Bit Server VM warning: {}\n", message));
}

}  // namespace tosca
