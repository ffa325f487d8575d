// The tracer keeps text in modified UTF-8, as class files do, until it prints it or writes it as JSON.
#pragma once

#include <string>
#include <string_view>

#include "interp/counting/json_text.h"

namespace tosca::interp {

// In standard UTF-8, with control characters written as \uXXXX.
std::string printable(std::string_view text);

// "[a,b,c]", of what `toJson` makes of each item.
template <typename Items, typename ToJson>
std::string jsonList(const Items& items, ToJson toJson) {
  std::string list = "[";
  for (const auto& item : items) appendItem(list, toJson(item));
  return list + ']';
}

}  // namespace tosca::interp
