// tosca-lab trace: step through a program's bytecode. The VM records (interp/tracing/); this shows.
#pragma once

namespace CLI {  // NOLINT(readability-identifier-naming): the library's
class App;
}

namespace tosca::lab {

void addTraceCommand(CLI::App& app);

}  // namespace tosca::lab
