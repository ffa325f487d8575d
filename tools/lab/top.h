// `tosca-lab top PID`: a live view of a running VM's threads and memory, in the terminal.
#pragma once

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace tosca::lab {

void addTopCommand(CLI::App& app);

}  // namespace tosca::lab
