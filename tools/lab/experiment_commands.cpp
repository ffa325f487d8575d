#include "tools/lab/experiment_commands.h"

#include <CLI/CLI.hpp>

#include "tools/lab/experiment.h"

namespace tosca::lab {

namespace {

CLI::Option* addList(CLI::App* command, const char* name, Arguments& list, const char* typeName, const char* help) {
  return command->add_option(name, list, help)->type_name(typeName)->allow_extra_args(false);
}

void addSharedOptions(CLI::App* command, ExperimentOptions& options) {
  command->add_option("JAVA_ARGUMENTS", options.javaArguments, "After --: your program, as java would take it")
      ->type_name("");
  addList(command, "--engines", options.engineNames, "A,B", "Only these engines of the ladder")->delimiter(',');
  addList(command, "--engine", options.customEngines, "NAME=FLAGS", "Add Tosca with these flags as an engine");
  addList(command, "--peer", options.peers, "JAVA", "Add another JVM, with any flags: 'java -Xint'");
  command->add_option("--timeout", options.timeoutSeconds, "Give up on a run that takes longer")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e7).description(""))
      ->capture_default_str();
  command->add_option("--stdin", options.input, "The program's input, in every run")->type_name("FILE");
  command->add_option("--encoding", options.encoding, "Of a .java argument")->type_name("NAME")->capture_default_str();
  command->add_option("--json", options.jsonFile, "Write all results")->type_name("FILE");
  command->add_option("--csv", options.csvFile, "Write the main table")->type_name("FILE");
  command->add_option("--html", options.htmlFile, "Write a report with charts, in one file")->type_name("FILE");
}

void addRuns(CLI::App* command, int& runs, int fewest, const char* help) {
  command->add_option("--runs", runs, help)
      ->type_name("N")
      ->check(CLI::Range(fewest, 100'000).description(""))
      ->capture_default_str();
}

// CLI11 would split an argument such as [1,2], which is the program's own.
void keepVerbatim(Arguments& javaArguments, std::span<char*> commandLine) {
  auto dashes = std::ranges::find(commandLine, std::string_view("--"));
  if (dashes == commandLine.end() || dashes + 1 == commandLine.end()) return;
  if (javaArguments.empty() || javaArguments[0] != dashes[1])
    throw Failure("put all of the program's arguments after --");
  javaArguments.assign(dashes + 1, commandLine.end());
}

std::string ladderText() {
  std::string text = "The ladder:\n";
  for (const Engine& engine : ladder())
    text += "  " + engine.name + std::string(16 - engine.name.size(), ' ') + engine.description + "\n";
  return text;
}

void addCompareCommand(CLI::App& app, std::span<char*> commandLine) {
  auto options = std::make_shared<CompareOptions>();
  CLI::App* command =
      app.add_subcommand("compare", "Count and time a program on the stack machine and the register machine");
  addList(command, "--methods", options->methods, "GLOB", "Count only these methods: 'Foo.*', 'java.util.*'")
      ->delimiter(',');
  addRuns(command, options->runs, 0, "Timed runs on each engine; 0 only counts");
  command->add_flag("--no-counts", options->skipsCounts, "Only time")->excludes("--methods");
  command->add_option("--ignore", options->ignored, "Output that may differ, such as '[0-9]+ ms'")->type_name("REGEX");
  addSharedOptions(command, *options);
  command->add_option("--methods-csv", options->methodsCsvFile, "Write the counts by method")
      ->type_name("FILE")
      ->excludes("--no-counts");
  command->footer(ladderText() + R"(
Examples:
  tosca-lab compare                                      the bundled kernels, on every engine
  tosca-lab compare --html report.html -- Sieve.java 1000000
  tosca-lab compare --engines stack,register --methods 'Sieve.*' --peer 'java -Xint' -- -cp classes Sieve
  tosca-lab compare --engines stack-tuned --engine 'nocache=-Xint -XX:-UseInlineCaches' -- -jar app.jar)");
  command->callback([=] {
    keepVerbatim(options->javaArguments, commandLine);
    compare(*options);
  });
}

void addDepthCommand(CLI::App& app, std::span<char*> commandLine) {
  auto options = std::make_shared<DepthOptions>();
  CLI::App* command = app.add_subcommand("depth", "Measure and explain how deep recursion goes with each stack size");
  addList(command, "--xss", options->stackSizes, "SIZES", "Stack sizes, as -Xss takes them")
      ->delimiter(',')
      ->default_str("256k,1m");
  addRuns(command, options->runs = 3, 1, "Runs on each engine that compiles, whose depth varies");
  addSharedOptions(command, *options);
  command->add_flag("--no-peers", options->skipsPeers, "Leave HotSpot out of the built-in recursions")
      ->excludes("--peer");
  command->add_flag("--no-threads", options->skipsThreads, "Skip what threads of each size cost");
  command->footer(ladderText() + R"(
Examples:
  tosca-lab depth                                        the built-in recursions, beside HotSpot
  tosca-lab depth --xss 256k,512k,1m --html depth.html -- Parser.java deep.json)");
  command->callback([=] {
    keepVerbatim(options->javaArguments, commandLine);
    depth(*options);
  });
}

}  // namespace

void addExperimentCommands(CLI::App& app, std::span<char*> commandLine) {
  addCompareCommand(app, commandLine);
  addDepthCommand(app, commandLine);
}

}  // namespace tosca::lab
