// Building the reports that tools get.
#pragma once

#include <fmt/core.h>

#include <cstring>
#include <iterator>
#include <string>

namespace tosca::service {

template <typename... Arguments>
void append(std::string& text, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fmt::format_to(std::back_inserter(text), format, std::forward<Arguments>(arguments)...);
}

// Unlike strerror(), any thread may call it.
inline std::string describeError(int error) { return strerrordesc_np(error); }

}  // namespace tosca::service
