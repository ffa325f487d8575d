// How the VM was started, as several tools ask for it.
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/flags.h"
#include "runtime/base/options.h"
#include "runtime/jdk/boot.h"

namespace tosca::service {

// As it was at start-up. Empty if it was not set.
inline std::string initialProperty(std::string_view key) {
  const std::string* value = options().findProperty(key);
  return value != nullptr ? *value : "";
}

inline std::string joinedVmArguments() {
  std::string text;
  for (const std::string& argument : options().vmArguments) text += (text.empty() ? "" : " ") + argument;
  return text;
}

}  // namespace tosca::service
