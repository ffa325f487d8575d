// tosca-lab explain: what the VM has made of a class or a method. The VM describes it (tools/libjvm/explain.h), and
// this lays the description out.
#pragma once

namespace CLI {  // NOLINT(readability-identifier-naming): the library's
class App;
}

namespace tosca::lab {

void addExplainCommand(CLI::App& app);

}  // namespace tosca::lab
