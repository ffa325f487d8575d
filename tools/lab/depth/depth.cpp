#include "tools/lab/depth/depth.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "runtime/base/size.h"
#include "tools/lab/depth/depth_report.h"
#include "tools/lab/depth/overflow.h"

namespace tosca::lab {

namespace {

constexpr int kThreads = 1024;
constexpr int kPeerAttempts = 3;
constexpr uint64_t kHeadroomBytes = uint64_t{512} << 20;  // address space for stacks, beyond the idle VM's own

std::vector<uint64_t> parseSizes(const Strings& texts) {
  std::set<uint64_t> sizes;
  for (const std::string& text : texts) {
    uint64_t size = parseSize(text).value_or(0);
    if (size < 1024 || size > 1U << 30) fail("--xss: '{}' is not a stack size up to 1g, such as 256k or 1m", text);
    sizes.insert(size);
  }
  return {sizes.begin(), sizes.end()};
}

// The lines of a text that are JSON objects.
std::vector<Json> objectsIn(const std::string& text) {
  std::vector<Json> objects;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (Json parsed = Json::parse(line, nullptr, false); parsed.is_object()) objects.push_back(std::move(parsed));
  }
  return objects;
}

// All that another JVM tells of the user's program is the trace of an error that nothing caught.
std::vector<Json> overflowInTrace(const Outcome& outcome) {
  size_t start = outcome.errors.find("java.lang.StackOverflowError");
  if (start == std::string::npos || outcome.errors.size() == Outcome::kMostKeptBytes) return {};
  std::map<std::string, int64_t> counts;
  std::istringstream lines(outcome.errors.substr(outcome.errors.find('\n', start) + 1));
  for (std::string line; std::getline(lines, line) && line.starts_with("\tat ");) {
    counts[line.substr(4, line.find('(') - 4)]++;
  }
  int64_t depth = 0;
  for (const auto& [method, count] : counts) depth += count > 1 ? count : 0;
  if (depth == 0) return {};
  return {Json{{"method", std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first},
               {"depth", depth}}};
}

class DepthExperiment {
 public:
  explicit DepthExperiment(const DepthOptions& options)
      : options_(options),
        isBuiltIn_(options.javaArguments.empty()),
        sizes_(parseSizes(options.stackSizes)),
        engines_(chooseEngines(options.engineNames, options.customEngines, options.peers)) {
    if (isBuiltIn_ && options.peers.empty() && !options.skipsPeers) {
      engines_.push_back({"hotspot-int", jdkHome() + "/bin/java", {"-Xint"}, "HotSpot's interpreter", true});
      engines_.push_back({"hotspot", jdkHome() + "/bin/java", {}, "HotSpot with its compilers", true});
    }
    if (!isBuiltIn_) program_ = prepareProgram(options, scratch_);
    if (isBuiltIn_ || !options.skipsThreads) {
      bundled_ = prepareBundled({"Recursions.java", "ParkedThreads.java"}, scratch_);
    }
    if (isBuiltIn_) program_ = bundled_;
  }

  void addResults(Json& results) {
    std::vector<Engine> launchers = options_.skipsThreads ? std::vector<Engine>() : distinctLaunchers();
    Progress progress(sizes_.size() * (engines_.size() + launchers.size()));
    results["program"] = isBuiltIn_ ? "the built-in recursions" : program_.name;
    Json rows = Json::array();
    for (const Engine& engine : engines_) {
      for (uint64_t size : sizes_) {
        progress.next(fmt::format("overflowing {} on {}", sizeText(size), engine.name));
        for (Json& row : rowsOf(engine, size)) rows.push_back(std::move(row));
      }
    }
    if (std::all_of(rows.begin(), rows.end(), [](const Json& row) { return row["depth"].is_null(); })) {
      fail("{} never overflowed its stack in a recursion, not even with {}; give it a deeper input, or a smaller --xss",
           program_.name, sizeText(sizes_[0]));
    }
    results["rows"] = rows;
    results["threads"] = Json::array();
    for (const Engine& launcher : launchers) {
      for (uint64_t size : sizes_) {
        progress.next(fmt::format("parking threads of {} on {}", sizeText(size), launcher.name));
        results["threads"].push_back(threadCosts(launcher, size));
      }
    }
  }

 private:
  static std::string sizeFlag(uint64_t size) { return fmt::format("-Xss{}", size); }

  // Each overflow of one run.
  std::vector<Json> overflowsOf(const Engine& engine, uint64_t size) {
    std::string file = scratch_.path("overflows.json");
    writeFile(file, "");
    Arguments flags = {sizeFlag(size)};
    if (!engine.isPeer) flags.push_back("-XX:OverflowsFile=" + file);
    if (engine.isPeer && !isBuiltIn_) flags.emplace_back("-XX:MaxJavaStackTraceDepth=0");
    Outcome outcome = run({program_.commandOn(engine, flags), options_.timeoutSeconds, options_.input});

    std::vector<Json> overflows;
    for (const Json& overflow : objectsIn(readFile(file))) {
      if (Json explained = explainOverflow(overflow); !explained.is_null()) overflows.push_back(std::move(explained));
    }
    if (engine.isPeer && !isBuiltIn_) overflows = overflowInTrace(outcome);
    // An overflow that nothing catches ends the program with status 1.
    bool mayFail = !isBuiltIn_ && !overflows.empty() && !outcome.timedOut && outcome.signal == 0;
    if (!mayFail) outcome.require(fmt::format("{} on {} with {}", program_.name, engine.name, sizeText(size)));
    if (!isBuiltIn_) return overflows;

    // The built-in recursions count their own depth, on any JVM.
    std::vector<Json> counted = objectsIn(outcome.output);
    for (size_t i = 0; i < counted.size() && overflows.size() == counted.size(); i++) {
      overflows[i].update(counted[i]);
      counted[i] = overflows[i];
    }
    return counted;
  }

  // A row for each recursion, with the range of its depths.
  std::vector<Json> rowsOf(const Engine& engine, uint64_t size) {
    const Json blank = {{"program", program_.name}, {"engine", engine.name},  {"stack_bytes", size},
                        {"depth", nullptr},         {"depth_min", nullptr},   {"depth_max", nullptr},
                        {"predicted", nullptr},     {"frame_bytes", nullptr}, {"method", nullptr},
                        {"flags", engine.flags},    {"peer", engine.isPeer},  {"note", nullptr}};
    bool isSteady = engine.onlyInterprets() || std::ranges::count(engine.flags, "-Xint") != 0;
    Strings keys;
    std::map<std::string, std::vector<Json>> recursions;
    for (int round = 0; round < (isSteady ? 1 : options_.runs); round++) {
      for (const Json& overflow : overflowsOf(engine, size)) {
        std::string key = overflow[isBuiltIn_ ? "program" : "method"];
        if (!recursions.contains(key)) keys.push_back(key);
        recursions[key].push_back(overflow);
      }
    }
    std::vector<Json> rows;
    for (const std::string& key : keys) {
      std::vector<Json>& samples = recursions[key];
      std::ranges::stable_sort(samples, {}, [](const Json& sample) { return sample["depth"].get<int64_t>(); });
      Json& row = rows.emplace_back(blank);
      row.update(samples[samples.size() / 2]);
      row["depth_min"] = samples.front()["depth"];
      row["depth_max"] = samples.back()["depth"];
      if (!engine.onlyInterprets()) row["predicted"] = nullptr;
      if (row.contains("stack_map") && std::abs(row["stack_map"]["bytes"].get<double>() - size) > 4096) {
        row["note"] = fmt::format("the thread that overflowed had a stack of {}, whatever -Xss says",
                                  sizeText(row["stack_map"]["bytes"]));
      }
    }
    if (rows.empty()) {
      rows.emplace_back(blank)["note"] =
          engine.isPeer ? "no overflow seen: a peer's shows only if the program does not catch it" : "did not overflow";
    }
    return rows;
  }

  // A thread costs the same on all engines of one VM.
  std::vector<Engine> distinctLaunchers() const {
    std::vector<Engine> launchers = {{"tosca", toscaLauncher(), {}, ""}};
    for (auto engine = engines_.rbegin(); engine != engines_.rend(); ++engine) {
      if (engine->isPeer && std::ranges::count(launchers, engine->launcher, &Engine::launcher) == 0) {
        launchers.push_back(*engine);
      }
    }
    return launchers;
  }

  Json threadCosts(const Engine& engine, uint64_t size) const {
    auto park = [&](int count, uint64_t addressSpaceBytes) {
      Program parker{"ParkedThreads", bundled_.options, {"ParkedThreads", std::to_string(count)}};
      // Without the variable, the C library reserves 64 MB for each of the first threads' allocations.
      Outcome outcome = run({.arguments = parker.commandOn(engine, {"-Xint", "-Xmx32m", sizeFlag(size)}),
                             .timeoutSeconds = options_.timeoutSeconds,
                             .folder = scratch_.path(""),
                             .environment = {"MALLOC_ARENA_MAX=1"},
                             .addressSpaceBytes = addressSpaceBytes});
      std::vector<Json> printed = objectsIn(outcome.output);
      return printed.size() < 2 ? Json{{"note", "the VM " + outcome.explanation()}} : printed.back();
    };
    Json costs = {{"engine", engine.name},
                  {"peer", engine.isPeer},
                  {"stack_bytes", size},
                  {"threads", nullptr},
                  {"reserved_bytes", nullptr},
                  {"resident_bytes", nullptr},
                  {"headroom_bytes", kHeadroomBytes},
                  {"threads_before_oom", nullptr}};
    costs.update(park(kThreads, 0));
    if (!costs.contains("idle_bytes")) return costs;
    // More than can fit, and still a bound in case the system does not enforce the cap.
    int tooMany = static_cast<int>(2 * kHeadroomBytes / size) + 1;
    // HotSpot now and then dies of a failed malloc before it can report. That would be a fault in Tosca, and must show.
    Json capped;
    for (int attempt = 0; attempt < (engine.isPeer ? kPeerAttempts : 1); attempt++) {
      capped = park(tooMany, costs["idle_bytes"].get<uint64_t>() + kHeadroomBytes);
      if (!capped.contains("note")) break;
    }
    if (capped.contains("note")) costs["note"] = capped["note"];
    if (capped.value("threads", tooMany) < tooMany) costs["threads_before_oom"] = capped["threads"];
    return costs;
  }

  const DepthOptions& options_;
  const bool isBuiltIn_;
  std::vector<uint64_t> sizes_;
  std::vector<Engine> engines_;
  ScratchFolder scratch_;
  Program program_;
  Program bundled_;
};

}  // namespace

void depth(const DepthOptions& options) {
  Json results = beginResults(options);
  DepthExperiment(options).addResults(results);
  publishResults(options, results, results["rows"], depthReport(results));
}

}  // namespace tosca::lab
