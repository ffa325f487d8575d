// jlink and jpackage take their VM from the JDK's java.base.jmod, which holds HotSpot. That file has to match the JDK's
// other modules, which an update replaces, so the image has none of its own: the launcher exchanges the VM afterwards.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tosca::launcher {

// If `tool` with these arguments makes a runtime, arranges that Tosca is put in it once the tool has succeeded.
void putToscaInNewRuntime(const std::string& image, std::string_view tool, std::span<char* const> arguments);

}  // namespace tosca::launcher
