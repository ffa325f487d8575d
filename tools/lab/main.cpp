// tosca-lab: experiments on the VM, and views into it.
#include <CLI/CLI.hpp>
#include <clocale>
#include <cstdio>

#include "tools/lab/experiment_commands.h"
#include "tools/lab/explain.h"
#include "tools/lab/top.h"
#include "tools/lab/trace.h"

int main(int argc, char** argv) {
  // In the C locale, Java cannot name a file or print a word outside ASCII.
  const char* locale = std::setlocale(LC_CTYPE, "");
  if (locale == nullptr || std::string_view(locale) == "C") setenv("LC_ALL", "C.UTF-8", 1);

  CLI::App app("Experiments on the Tosca virtual machine, and views into it.", "tosca-lab");
  app.set_version_flag("--version", "tosca-lab " TOSCA_VERSION);
  app.require_subcommand(0, 1);
  app.footer(R"(Examples:
  tosca-lab compare --html report.html -- Sieve.java   the stack machine against the register machine
  tosca-lab depth --xss 256k,1m                        how deep recursion goes, and why
  tosca-lab trace --help                               step through a method's bytecode
  tosca-lab explain --help                             what each tier makes of a method
  tosca-lab top 4711                                   watch a running VM

Each command has its own --help.)");
  tosca::lab::addExperimentCommands(app, {argv, argv + argc});
  tosca::lab::addTraceCommand(app);
  tosca::lab::addExplainCommand(app);
  tosca::lab::addTopCommand(app);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::CallForHelp();
  } catch (const CLI::RuntimeError& error) {
    return error.get_exit_code();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "tosca-lab: %s\n", error.what());
    return 1;
  }
  return 0;
}
