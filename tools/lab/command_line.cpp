#include "tools/lab/command_line.h"

#include <CLI/CLI.hpp>

#include "tools/lab/compare/compare.h"
#include "tools/lab/depth/depth.h"
#include "tools/lab/study/explain.h"
#include "tools/lab/study/trace.h"
#include "tools/lab/top/top.h"

namespace tosca::lab {

namespace {

constexpr const char* kJavaArguments = "JAVA_ARGUMENTS";

// Leaves out what only the parser cares about, and shows where the two dashes go.
struct HelpFormatter final : CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_size() == 0 || option->get_positional() ? "" : ' ' + option->get_type_name();
  }
  std::string make_option_desc(const CLI::Option* option) const override {
    std::string fallback = option->get_default_str();
    return option->get_description() + (fallback.empty() ? "" : " (default: " + fallback + ")");
  }
  std::string make_option_usage(const CLI::Option* option) const override {
    return (option->get_name() == kJavaArguments ? "-- " : "") + option->get_name();
  }
};

// ---- Kinds of option ----

CLI::Option* addText(CLI::App& command, const char* name, const char* valueName, std::string& text, const char* help) {
  return command.add_option(name, text, help)->type_name(valueName);
}

// It may be repeated.
CLI::Option* addList(CLI::App& command, const char* name, const char* valueName, Strings& list, const char* help) {
  return command.add_option(name, list, help)->type_name(valueName)->allow_extra_args(false);
}

template <typename Number>
CLI::Option* addNumber(CLI::App& command, const char* name, const char* valueName, Number& number,
                       std::type_identity_t<Number> least, std::type_identity_t<Number> most, const std::string& help) {
  CLI::Option* option = command.add_option(name, number, help)->type_name(valueName);
  if (number != 0) option->capture_default_str();
  return option->check(CLI::Range(least, most).description(""));
}

// ---- Options that commands share ----

constexpr int kMostRuns = 100'000;
constexpr int64_t kMostSteps = int64_t{1} << 60;

void addProgramOptions(CLI::App& command, ProgramOptions& options, const char* help) {
  command.add_option(kJavaArguments, options.javaArguments, help);
  addText(command, "--encoding", "NAME", options.encoding, "The encoding of source files, such as GBK")
      ->capture_default_str();
  addNumber(command, "--timeout", "SECONDS", options.timeoutSeconds, 0.001, 1e7, "Give up on a run that takes longer");
}

void addExperimentOptions(CLI::App& command, ExperimentOptions& options, const char* programHelp) {
  addList(command, "--engines", "A,B", options.engineNames, "Only these of the engines below")->delimiter(',');
  addList(command, "--engine", "NAME=FLAGS", options.customEngines, "Add Tosca with these flags as an engine");
  addList(command, "--peer", "JAVA", options.peers, "Add another JVM, with any flags: 'java -Xint'");
  addText(command, "--stdin", "FILE", options.input, "The program's input, in every run");
  options.timeoutSeconds = 300;
  addProgramOptions(command, options, programHelp);
  addText(command, "--json", "FILE", options.jsonFile, "Write all results");
  addText(command, "--csv", "FILE", options.csvFile, "Write the main table");
  addText(command, "--html", "FILE", options.htmlFile, "Write a report with charts, in one file");
}

void addStudyOptions(CLI::App& command, StudyOptions& options) {
  addText(command, "--source-path", "DIRS", options.sourceFolders, "More folders with source, separated by colons");
  options.timeoutSeconds = 600;
  addProgramOptions(command, options, "Your program, as java would take it");
  addText(command, "--html", "FILE", options.htmlFile, "Write one page that opens offline, instead of printing");
}

// ---- Help ----

std::string enginesHelp() {
  std::vector<Strings> rows;
  for (const Engine& engine : ladder()) rows.push_back({engine.name, engine.description});
  return "Engines:\n" + aligned(rows, "  ") + '\n';
}

std::string examplesHelp(const Strings& commands) {
  return "Examples (the folder examples is in a checkout, and in share/tosca of an installation):\n  " +
         joined(commands, "\n  ");
}

// ---- The commands ----

class CommandLine {
 public:
  CommandLine() {
    app_.formatter(std::make_shared<HelpFormatter>());
    app_.set_version_flag("--version", "tosca-lab " TOSCA_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Each command has its own --help.\n\n" +
        examplesHelp({"tosca-lab compare --html report.html -- examples/Polynomial.java 1000000",
                      "tosca-lab depth --xss 256k,1m", "tosca-lab trace --html trace.html -- examples/Increment.java",
                      "tosca-lab explain Shapes.measure -- examples/Shapes.java"}));
    addCompare(
        *app_.add_subcommand("compare", "Count and time a program on the stack machine and the register machine"));
    addDepth(*app_.add_subcommand("depth", "Measure and explain how deep recursion goes with each stack size"));
    addTrace(*app_.add_subcommand("trace", "Step through a program's frames, slots and operands"));
    addExplain(*app_.add_subcommand("explain", "Run a program, and show what the VM made of a class or a method"));
    addTop(*app_.add_subcommand("top", "Watch the threads and memory of a running Tosca VM"));
  }

  int run(const Arguments& words) {
    // CLI11 would split an argument such as [1,2], so it never sees the program's own.
    auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end()) afterDashes_.assign(dashes + 1, words.end());
    try {
      app_.parse(Arguments(std::make_reverse_iterator(dashes), words.rend()));  // it takes the last first
      if (app_.get_subcommands().empty()) throw CLI::CallForHelp();
      return 0;
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : 2;
    }
  }

 private:
  void takeProgram(ProgramOptions& options) const {
    if (afterDashes_.empty()) return;
    if (!options.javaArguments.empty()) throw CLI::ValidationError("Put all of the program's arguments after --");
    options.javaArguments = afterDashes_;
  }

  void requireProgram(ProgramOptions& options) const {
    takeProgram(options);
    if (options.javaArguments.empty()) throw CLI::RequiredError("A program, after --,");
  }

  void addCompare(CLI::App& command) {
    addList(command, "--methods", "GLOB", compare_.methods, "Count only these methods: 'Foo.*,java.util.*'")
        ->delimiter(',');
    compare_.runs = 5;
    addNumber(command, "--runs", "N", compare_.runs, 0, kMostRuns, "Timed runs on each engine; 0 only counts");
    command.add_flag("--no-counts", compare_.skipsCounts, "Only time")->excludes("--methods");
    addText(command, "--ignore", "REGEX", compare_.ignored, "Output that may differ between runs: '[0-9]+ ms'");
    addExperimentOptions(command, compare_, "Your program, as java would take it; without one, the bundled kernels");
    addText(command, "--methods-csv", "FILE", compare_.methodsCsvFile, "Write the counts by method")
        ->excludes("--no-counts");
    command.footer(
        enginesHelp() +
        examplesHelp(
            {"tosca-lab compare --html report.html -- examples/Polynomial.java 1000000",
             "tosca-lab compare --engines stack,register --peer 'java -Xint' -- examples/Polynomial.java 1000000",
             "tosca-lab compare --engines stack-tuned --engine 'nocache=-Xint -XX:-UseInlineCaches'"}));
    command.callback([this] {
      takeProgram(compare_);
      compare(compare_);
    });
  }

  void addDepth(CLI::App& command) {
    addList(command, "--xss", "SIZES", depth_.stackSizes, "Stack sizes, as -Xss takes them")
        ->delimiter(',')
        ->default_str(joined(depth_.stackSizes, ","));
    depth_.runs = 3;
    addNumber(command, "--runs", "N", depth_.runs, 1, kMostRuns,
              "Runs on each engine that compiles, whose depth varies");
    addExperimentOptions(command, depth_, "Your program, as java would take it; without one, the built-in recursions");
    command.add_flag("--no-peers", depth_.skipsPeers, "Leave HotSpot out of the built-in recursions")
        ->excludes("--peer");
    command.add_flag("--no-threads", depth_.skipsThreads, "Skip what threads of each size cost");
    command.footer(enginesHelp() +
                   examplesHelp({"tosca-lab depth --xss 256k,512k,1m --html depth.html -- examples/Overflow.java",
                                 "tosca-lab depth"}));
    command.callback([this] {
      takeProgram(depth_);
      depth(depth_);
    });
  }

  void addTrace(CLI::App& command) {
    addText(command, "--methods", "GLOB", trace_.methods,
            "Trace these, not the program's own classes: 'Foo.*,java.util.ArrayList.add'");
    trace_.engine = "stack-tos2";
    addText(command, "--engine", "NAME", trace_.engine, "Any of the engines below but jit")->capture_default_str();
    addNumber(command, "--limit", "N", trace_.limit, 1, kMostSteps,
              fmt::format("Stop the program after N steps (default: {}, unless --last is given)",
                          TraceOptions::kDefaultLimit));
    addNumber(command, "--last", "N", trace_.last, 1, kMostSteps, "Keep only the last N steps");
    addStudyOptions(command, trace_);
    addText(command, "--json", "FILE", trace_.jsonFile, "Write the steps as JSON, instead of printing");
    command.footer(enginesHelp() + examplesHelp({"tosca-lab trace --html trace.html -- examples/Increment.java",
                                                 "tosca-lab trace --last 20 -- -Xss256k examples/Overflow.java"}));
    command.callback([this] {
      requireProgram(trace_);
      trace(trace_);
    });
  }

  void addExplain(CLI::App& command) {
    command.add_option("SUBJECT", explain_.subject, "CLASS or CLASS.METHOD, such as java.lang.String.hashCode")
        ->required();
    explain_.engine = "jit";
    addText(command, "--engine", "NAME", explain_.engine, "Make both machines cache and fold as this engine does")
        ->capture_default_str();
    addStudyOptions(command, explain_);
    command.footer(enginesHelp() +
                   examplesHelp({"tosca-lab explain Shapes.measure --html shapes.html -- examples/Shapes.java",
                                 "tosca-lab explain Shapes.Square -- examples/Shapes.java"}));
    command.callback([this] {
      requireProgram(explain_);
      explain(explain_);
    });
  }

  void addTop(CLI::App& command) {
    addNumber(command, "PID", "PID", top_.process, 1, INT32_MAX, "The VM's process id, as jps lists it")->required();
    command.add_flag("--once", top_.once, "Print the dashboard as text and exit, as happens without a terminal");
    addNumber(command, "-t,--thread", "ID", top_.thread, 1, INT64_MAX, "Show the stack of this thread");
    command.add_flag("-b,--blockers", top_.blockers, "Show who blocks whom")->excludes("--thread");
    addNumber(command, "-i,--interval", "SECONDS", top_.intervalSeconds, 0.1, 3600, "The time between updates");
    command.footer(examplesHelp({"tosca examples/Stuck.java &", "sleep 3; tosca-lab top $!"}));
    command.callback([this] { top(top_); });
  }

  CLI::App app_{"Experiments on the Tosca virtual machine, and views into it.", "tosca-lab"};
  Arguments afterDashes_;
  CompareOptions compare_;
  DepthOptions depth_;
  TraceOptions trace_;
  ExplainOptions explain_;
  TopOptions top_;
};

}  // namespace

int runCommandLine(const Arguments& words) { return CommandLine().run(words); }

}  // namespace tosca::lab
