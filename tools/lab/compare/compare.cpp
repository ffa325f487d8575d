#include "tools/lab/compare/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tools/lab/compare/compare_report.h"
#include "tools/lab/compare/counts.h"
#include "tools/lab/compare/hardware_counters.h"
#include "tools/lab/compare/output_check.h"
#include "tools/lab/compare/statistics.h"
#include "tools/lab/experiment/csv.h"

namespace tosca::lab {

namespace {

constexpr const char* kKernels[] = {"sieve", "fibonacci", "matrix", "shapes", "words"};
// Engines that differ only in the machine.
constexpr const char* kRivals[][2] = {
    {"stack", "register"}, {"stack-tos1", "register-tos1"}, {"stack-tuned", "register-tuned"}};

// One engine's results for one program, or for several added up. The vectors have a value for each round.
struct Measurements {
  explicit Measurements(const CompareOptions& options)
      : counts(options.methods), seconds(options.runs), startupSeconds(options.runs) {}

  Estimate programSeconds() const { return Estimate::of(seconds) - Estimate::of(startupSeconds); }

  Counts counts;
  std::vector<double> seconds;
  std::vector<double> startupSeconds;
  std::array<double, HardwareCounters::kNames.size()> events{};  // summed over the rounds
};

struct Subject {
  Program program;
  OutputCheck outputs;
  std::vector<Measurements> byEngine;
};

Json marginOf(const Estimate& estimate) { return estimate.margin() ? Json(*estimate.margin()) : Json(); }

// How many times as fast as `base` the program itself is.
Json speedupJson(const Measurements& base, const Measurements& other) {
  if (base.seconds.empty()) return {{"speedup", nullptr}, {"speedup_margin", nullptr}, {"verdict", nullptr}};
  if (&base == &other) return {{"speedup", 1.0}, {"speedup_margin", nullptr}, {"verdict", "baseline"}};
  auto [ratio, verdict] = speedupOf(base.programSeconds(), other.programSeconds());
  return {{"speedup", ratio ? Json(ratio->mean) : Json()},
          {"speedup_margin", ratio ? marginOf(*ratio) : Json()},
          {"verdict", verdict}};
}

Json timesJson(const Measurements& measured) {
  Json times;
  bool isTimed = !measured.seconds.empty();
  auto put = [&](const std::string& key, const Estimate& estimate) {
    times[key] = isTimed ? Json(std::max(0.0, estimate.mean)) : Json();
    times[key + "_margin"] = marginOf(estimate);
  };
  put("seconds", Estimate::of(measured.seconds));
  put("startup_seconds", Estimate::of(measured.startupSeconds));
  put("program_seconds", measured.programSeconds());
  for (size_t i = 0; i < measured.events.size(); i++) {
    times[HardwareCounters::kNames[i]] =
        measured.events[i] != 0 ? Json(std::llround(measured.events[i] / measured.seconds.size())) : Json();
  }
  times["samples"] = measured.seconds;
  times["startup_samples"] = measured.startupSeconds;
  return times;
}

class Comparison {
 public:
  explicit Comparison(const CompareOptions& options)
      : options_(options),
        engines_(chooseEngines(options.engineNames, options.customEngines, options.peers)),
        totals_(engines_.size(), Measurements(options)) {
    OutputCheck outputs(options.ignored);
    if (!options.javaArguments.empty()) {
      subjects_.push_back({prepareProgram(options, scratch_), outputs, totals_});
      if (options.runs != 0) empty_ = prepareBundled({"Empty.java"}, scratch_);
      return;
    }
    empty_ = prepareBundled({"Empty.java", "Kernels.java"}, scratch_);
    for (const char* kernel : kKernels) {
      subjects_.push_back({{kernel, empty_.options, {"Kernels", kernel}}, outputs, totals_});
    }
  }

  void measure() {
    size_t counted = std::ranges::count_if(engines_, [&](const Engine& engine) { return counts(engine); });
    if (counted == 0 && options_.runs == 0) {
      fail("with --runs 0 there is nothing to do but count, and only Tosca's interpreters can");
    }
    Progress progress(subjects_.size() * (counted + engines_.size() * options_.runs));
    for (size_t engine = 0; engine < engines_.size(); engine++) {
      // This also fills the caches of the file system, and finds a bad engine early.
      if (options_.runs != 0) runOn(engine, empty_);
    }
    for (size_t engine = 0; engine < engines_.size(); engine++) {
      if (counts(engines_[engine])) count(engine, progress);
    }
    // Each round starts one engine further on, so that drift favours none.
    for (int round = 0; round < options_.runs; round++) {
      for (size_t turn = 0; turn < engines_.size(); turn++) time((round + turn) % engines_.size(), round, progress);
    }
  }

  void addResults(Json& results) const {
    results["program"] = subjects_.size() == 1 ? subjects_[0].program.name : "the bundled kernels";
    results["method_patterns"] = options_.methods;
    results["runs"] = options_.runs;
    std::string refusal = HardwareCounters().refusal();
    results["hardware_counters"] = refusal.empty() ? "available" : "unavailable: " + refusal;
    results["engines"] = enginesJson(totals_, results["program"]);
    results["rivals"] = rivalsJson();
    if (subjects_.size() == 1) return;
    for (const Subject& subject : subjects_) {
      Json engines = enginesJson(subject.byEngine, subject.program.name);
      for (Json& engine : engines) {
        for (const char* detail : {"methods", "opcodes", "pairs", "instructions_by_form"}) engine.erase(detail);
      }
      results["kernels"].push_back({{"program", subject.program.name}, {"engines", engines}});
    }
  }

 private:
  bool counts(const Engine& engine) const { return !options_.skipsCounts && engine.onlyInterprets(); }

  Outcome runOn(size_t engine, const Program& program, const Arguments& extraFlags = {}) const {
    Outcome outcome = run({program.commandOn(engines_[engine], extraFlags), options_.timeoutSeconds, options_.input});
    outcome.require(
        fmt::format("{} on {}", &program == &empty_ ? "an empty program" : program.name, engines_[engine].name));
    return outcome;
  }

  void count(size_t engine, Progress& progress) {
    const std::string& name = engines_[engine].name;
    std::string file = scratch_.path("counts.json");
    for (Subject& subject : subjects_) {
      progress.next(fmt::format("counting {} on {}", subject.program.name, name));
      writeFile(file, "");
      subject.outputs.check(subject.program.name, name, runOn(engine, subject.program, {"-XX:CountsFile=" + file}));
      Json counted = Json::parse(readFile(file), nullptr, false);
      if (counted.is_discarded()) {
        fail("{} on {} ended without the VM's own exit, so it left no counts", subject.program.name, name);
      }
      subject.byEngine[engine].counts.add(counted);
      totals_[engine].counts.add(counted);
    }
    if (!totals_[engine].counts.isEmpty()) return;
    throw Failure(options_.methods.empty()
                      ? "the program has no main method that ran, so nothing was counted"
                      : fmt::format("no method that ran matches --methods '{}'; a pattern looks like 'Class.*'",
                                    joined(options_.methods, ",")));
  }

  void time(size_t engine, int round, Progress& progress) {
    const std::string& name = engines_[engine].name;
    double startup = runOn(engine, empty_).seconds;
    for (Subject& subject : subjects_) {
      progress.next(fmt::format("timing {} on {}, round {}", subject.program.name, name, round + 1));
      HardwareCounters hardware;
      Outcome outcome = runOn(engine, subject.program);
      auto events = hardware.read();
      subject.outputs.check(subject.program.name, name, outcome);
      for (Measurements* measured : {&subject.byEngine[engine], &totals_[engine]}) {
        measured->seconds[round] += outcome.seconds;
        measured->startupSeconds[round] += startup;
        std::ranges::transform(measured->events, events, measured->events.begin(), std::plus());
      }
    }
  }

  Json enginesJson(const std::vector<Measurements>& byEngine, const std::string& program) const {
    Json engines;
    for (size_t i = 0; i < engines_.size(); i++) {
      const Engine& engine = engines_[i];
      Json item = {{"name", engine.name},
                   {"flags", engine.flags},
                   {"peer", engine.isPeer},
                   {"description", engine.description},
                   {"program", program}};
      item.update(timesJson(byEngine[i]));
      item.update(speedupJson(byEngine[0], byEngine[i]));
      item.update(counts(engine) ? byEngine[i].counts.json() : Counts::nulls());
      engines.push_back(std::move(item));
    }
    return engines;
  }

  Json rivalsJson() const {
    Json rivals = Json::array();
    auto indexOf = [&](const char* name) -> size_t {
      return std::ranges::find(engines_, name, &Engine::name) - engines_.begin();
    };
    for (const auto& [stack, registers] : kRivals) {
      if (indexOf(stack) == engines_.size() || indexOf(registers) == engines_.size()) continue;
      rivals.push_back({{"stack", stack}, {"register", registers}});
      rivals.back().update(speedupJson(totals_[indexOf(stack)], totals_[indexOf(registers)]));
    }
    return rivals;
  }

  const CompareOptions& options_;
  ScratchFolder scratch_;
  std::vector<Engine> engines_;
  std::vector<Measurements> totals_;
  std::vector<Subject> subjects_;
  Program empty_;
};

Json methodRows(const Json& engines) {
  Json rows = Json::array();
  for (const Json& engine : engines) {
    for (const Json& method : engine.value("methods", Json::array())) {
      rows.emplace_back(Json{{"engine", engine["name"]}}).update(method);
    }
  }
  return rows;
}

}  // namespace

void compare(const CompareOptions& options) {
  Json results = beginResults(options);
  requireWritable(options.methodsCsvFile);
  Comparison comparison(options);
  comparison.measure();
  comparison.addResults(results);
  publishResults(options, results, results["engines"], compareReport(results));
  if (!options.methodsCsvFile.empty()) writeFile(options.methodsCsvFile, csvOf(methodRows(results["engines"])));
}

}  // namespace tosca::lab
