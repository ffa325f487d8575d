#include "tools/lab/trace.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "tools/lab/page.h"
#include "tools/lab/studied_run.h"

namespace tosca::lab {

namespace {

using nlohmann::json;

constexpr int64_t kDefaultLimit = 100'000;

struct TraceOptions : StudyOptions {
  std::string methods;
  std::string jsonFile;
  int64_t limit = 0;
  int64_t last = 0;
};

// The members of a frame in the VM's recording (interp/tracing/recording.h).
enum Member : uint8_t {
  kCaller,
  kThread,
  kDepth,
  kEvent,
  kMethod,
  kBci,
  kBcis,
  kLine,
  kStackBytes,
  kReturnAddress,
  kNote,
  kHandler,
  kLocals,
  kStack,
  kObjects
};

const json& lookUp(const json& recording, const char* table, const json& index) {
  return recording[table][index.get<size_t>()];
}

json cellsOf(const json& recording, const json& cells) {
  json result = json::array();
  for (const json& cell : cells) {
    json& place = result.emplace_back(lookUp(recording, "places", cell[0]));
    // Numbers, booleans and null are written as JSON writes them, and nothing else that a value shows as is JSON.
    json value = json::parse(cell[1].get_ref<const std::string&>(), nullptr, false);
    place["value"] = cell[1] == "" ? json() : value.is_discarded() ? cell[1] : value;
  }
  return result;
}

const std::string& bytecodeAt(const json& method, const json& bci) {
  const json& code = method["code"];
  auto found =
      std::lower_bound(code.begin(), code.end(), bci, [](const json& each, const json& at) { return each[0] < at; });
  return (*found)[2].get_ref<const std::string&>();
}

nlohmann::ordered_json stepOf(const json& recording, const json& frame) {
  static const char* const kEvents[] = {"instruction", "native", "unwind"};
  const json& method = lookUp(recording, "methods", frame[kMethod]);
  std::string event = kEvents[frame[kEvent].get<size_t>()];
  std::string instruction = event == kEvents[0] ? bytecodeAt(method, frame[kBci]) : event;
  json objects = json::array();
  for (const json& index : frame[kObjects]) objects.push_back(lookUp(recording, "objects", index));
  return {{"thread", lookUp(recording, "threads", frame[kThread])},
          {"method", method["name"]},
          {"descriptor", method["descriptor"]},
          {"depth", frame[kDepth]},
          {"bci", frame[kBci]},
          {"line", frame[kLine] < 0 ? json() : frame[kLine]},
          {"event", event},
          {"opcode", instruction.substr(0, instruction.find(' '))},
          {"instruction", instruction},
          {"bcis", frame[kBcis]},
          {"handler", frame[kHandler] < 0 ? json() : lookUp(recording, "handlers", frame[kHandler])["name"]},
          {"return_address", frame[kReturnAddress]},
          {"note", frame[kNote]},
          {"locals", cellsOf(recording, frame[kLocals])},
          {"stack", cellsOf(recording, frame[kStack])},
          {"objects", objects}};
}

std::string publicJson(const json& recording, const Engine& engine) {
  std::string text = fmt::format(R"({{"format": 1, "engine": "{}", "truncated": {}, "skipped": {}, "steps": [)",
                                 engine.name, recording["wasCutShort"].dump(), recording["skipped"].dump());
  for (const json& index : recording["steps"]) {
    text += text.back() == '[' ? "\n" : ",\n";
    text += stepOf(recording, lookUp(recording, "frames", index)).dump();
  }
  return text + "\n]}\n";
}

std::string noticeOf(const json& recording) {
  uint64_t skipped = recording["skipped"];
  uint64_t kept = recording["steps"].size();
  Arguments sentences;
  if (recording["wasCutShort"]) {
    sentences.push_back(
        fmt::format("The program was stopped at the limit of {} steps; --limit raises it.", skipped + kept));
  }
  if (skipped != 0) sentences.push_back(fmt::format("These are the last {} steps of {}.", kept, skipped + kept));
  return joined(sentences);
}

std::string pageOf(json& recording, const Engine& engine, const StudiedRun& run) {
  json sources = json::object();
  for (const json& method : recording["methods"]) {
    std::string path = method["source"];
    if (sources.contains(path)) continue;
    if (std::optional<Arguments> lines = run.sourceLines(path)) sources[path] = *lines;
  }
  recording["sources"] = std::move(sources);
  recording["title"] = "Trace of " + run.programName();
  recording["engine"] = fmt::format("{} ({})", engine.name, engine.description);
  recording["notice"] = noticeOf(recording);
  return htmlOf({.title = recording["title"],
                 .styles = {"course.css", "trace.css"},
                 .scripts = {"course.js", "trace_opcodes.js", "trace.js"},
                 .json = recording.dump(-1, ' ', false, json::error_handler_t::replace)});
}

void trace(const TraceOptions& options) {
  const Engine& engine = ladderEngine(options.engine);
  if (!engine.onlyInterprets()) {
    throw Failure("only an interpreter can be traced; `tosca-lab explain` shows compiled code");
  }
  requireWritable(options.html);
  requireWritable(options.jsonFile);
  bool prints = options.html.empty() && options.jsonFile.empty();
  StudiedRun run(options);
  Arguments flags = {
      "-XX:TraceMethods=" + options.methods, fmt::format("-XX:TraceLast={}", options.last),
      fmt::format("-XX:TraceLimit={}", options.limit + options.last == 0 ? kDefaultLimit : options.limit)};
  if (prints) flags.emplace_back("-XX:+TraceBytecodes");
  json recording = json::parse(run.report(engine, flags, "TraceFile"));
  if (recording["count"] == 0) {
    if (options.methods.empty()) throw Failure("none of the program's own methods ran");
    throw Failure(fmt::format("no method that ran matches '{}', which is a glob over CLASS.METHOD.{}", options.methods,
                              suggest(options.methods, recording["others"])));
  }
  if (prints) return;

  if (!options.jsonFile.empty()) writeFile(options.jsonFile, publicJson(recording, engine));
  if (!options.html.empty()) writeFile(options.html, pageOf(recording, engine, run));
  Arguments files = {options.html, options.jsonFile};
  std::erase(files, "");
  std::string notice = noticeOf(recording);
  fmt::print(stderr, "Wrote {} steps to {}.{}{}\n", recording["steps"].size(), joined(files, " and "),
             notice.empty() ? "" : " ", notice);
}

}  // namespace

void addTraceCommand(CLI::App& app) {
  auto options = std::make_shared<TraceOptions>();
  options->engine = "stack-tos2";
  CLI::App& command = *app.add_subcommand("trace", "Step through a program's frames, slots and operands");
  command
      .add_option("--methods", options->methods,
                  "Such as 'Foo.*,java.util.ArrayList.add'; by default the program's own")
      ->type_name("GLOB");
  command.add_option("--engine", options->engine, "Any interpreter of `compare`")
      ->type_name("NAME")
      ->capture_default_str();
  command
      .add_option("--limit", options->limit,
                  fmt::format("Stop the program after N steps; {} unless --last is given", kDefaultLimit))
      ->type_name("N")
      ->check(CLI::Range(int64_t{1}, int64_t{1} << 60).description(""));
  command.add_option("--last", options->last, "Keep only the last N steps")
      ->type_name("N")
      ->check(CLI::Range(int64_t{1}, int64_t{1} << 60).description(""));
  command.add_option("--json", options->jsonFile, "Write the steps as JSON")->type_name("FILE");
  options->addTo(command);
  command.footer(
      "Without --html or --json, it prints the steps. For example:\n"
      "  tosca-lab trace --html trace.html -- examples/Increment.java");
  command.callback([options] { trace(*options); });
}

}  // namespace tosca::lab
