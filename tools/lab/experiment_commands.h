// The command lines of `tosca-lab compare` and `tosca-lab depth`.
#pragma once

#include <span>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace tosca::lab {

void addExperimentCommands(CLI::App& app, std::span<char*> commandLine);

}  // namespace tosca::lab
