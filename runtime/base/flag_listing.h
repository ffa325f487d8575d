// The flags as a run shows them to scripts and tools: Tosca's own, and those of HotSpot's that were given in vain.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/flag_table.h"

namespace tosca::flags {

struct Setting {
  std::string name;
  std::string_view typeName;  // as Flag::typeName() has it
  std::string value;
  Flag::Origin origin = Flag::Origin::kDefault;
  bool isManageable = false;

  std::string asOption() const;  // -XX:+Inline, -XX:ThreadStackSize=1024
};

// Remembers a flag that Tosca lacks. Its type is told from how `value` is written. Only while options are read.
void noteForeignFlag(std::string_view name, std::string_view value, Flag::Origin origin);
void forgetForeignFlags();

std::vector<Setting> allSettings();  // by name
std::optional<Setting> findSetting(std::string_view name);
std::string describeAll();  // the text of -XX:+PrintFlagsFinal

}  // namespace tosca::flags
