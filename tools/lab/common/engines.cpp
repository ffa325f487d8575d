#include "tools/lab/common/engines.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "runtime/base/jdk_search.h"
#include "runtime/base/words.h"
#include "tools/lab/common/failure.h"
#include "tools/lab/common/java_arguments.h"

namespace tosca::lab {

using command_line::isListed;

namespace {

#define FLAG(type, name, initial, help) #name " "
constexpr std::string_view kFlagsOfTheTiers =
#include "runtime/base/flags/compiler.def"
#include "runtime/base/flags/interpreter.def"
    "TraceBytecodes TraceFile";  // which imply -Xint
#undef FLAG
// Those of them that only watch, set a size, or say when and what to compile.
constexpr std::string_view kHarmlessFlags =
    "Print* Verify* TraceDeoptimization CITime BackgroundCompilation CompileThreshold CompileCommand "
    "CompilerMemoryLimit ReservedCodeCacheSize OverflowsFile StackPeaksFile HotSpotFrameSizes";

constexpr const char* kWithoutOptimisation =
    "-XX:-Inline -XX:-PruneUnreachedCode -XX:-UseTypeProfile -XX:-UseValueNumbering -XX:-DoEscapeAnalysis "
    "-XX:-HoistLoopInvariants -XX:-CarryFieldsInLoops -XX:-RangeCheckElimination -XX:-RebuildGraph "
    "-XX:LoopUnrollLimit=0 -XX:-DuplicateTails "
    "-XX:-UseConditionalMoves -XX:-ReduceDivision -XX:-UseMemoryOperands -XX:-ImplicitNullChecks "
    "-XX:-ReduceInitialCardMarks -XX:-BlockLayoutByFrequency -XX:-GuessBufferTop -XX:-CoarsenLocks";

std::string ownImage() { return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path(); }

// At blanks, except between quotes.
Arguments splitWords(const std::string& line) {
  std::optional<Arguments> words = command_line::splitOptions(line, false);
  if (!words) fail("a quote is left open in: {}", line);
  return *words;
}

Engine toscaWith(const std::string& name, const std::string& flags, const std::string& description) {
  return {name, toscaLauncher(), splitWords(flags), description};
}

// `word` is the launcher, an image, or the build folder that has one.
std::string launcherOfBuild(const std::string& word) {
  for (const char* rest : {"", "/bin/tosca", "/image/bin/tosca"}) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(word + rest, ignored)) return std::filesystem::absolute(word + rest);
  }
  fail("--engine: '{}' is neither a flag nor a build of Tosca, such as ../old/build/image/bin/tosca", word);
}

Engine customFrom(const std::string& definition) {
  size_t equals = definition.find('=');
  if (equals == 0 || equals == std::string::npos || definition[0] == '-') {
    fail("--engine takes NAME=FLAGS, such as 'nocache=-Xint -XX:-UseInlineCaches', not '{}'", definition);
  }
  const std::string line = definition.substr(equals + 1);
  Arguments words = access(line.c_str(), X_OK) == 0 ? Arguments{line} : splitWords(line);
  Engine engine = toscaWith(definition.substr(0, equals), "", "your own flags");
  if (!words.empty() && !words[0].starts_with('-') && !words[0].starts_with('@')) {
    engine.launcher = launcherOfBuild(words[0]);
    engine.description = "another build of Tosca";
    words.erase(words.begin());
  }
  engine.flags = readVmOptions(words);
  engine.takesAllOptions = true;
  return engine;
}

Engine peerFrom(const std::string& line) {
  Arguments words = access(line.c_str(), X_OK) == 0 ? Arguments{line} : splitWords(line);
  if (words.empty()) fail("--peer needs a command, such as java or 'java -Xint'");
  std::string launcher =
      words[0].find('/') != std::string::npos ? std::filesystem::absolute(words[0]).string() : words[0];
  return {line, launcher, {words.begin() + 1, words.end()}, "another JVM", true};
}

// The VM is asked, so that it alone has the list of techniques.
void requireTechnique(const std::string& technique) {
  static std::set<std::string> known;
  if (known.contains(technique)) return;
  jdkHome();  // which settles what the VM will run on
  const Outcome outcome = run({{toscaLauncher(), "-XX:Dispatch=" + technique, "-version"}});
  if (outcome.wasStopped()) outcome.require("the VM");
  if (!outcome.succeeded()) fail("there is no technique of dispatch '{}': the VM {}", technique, outcome.explanation());
  known.insert(technique);
}

Engine withTechnique(Engine engine, const std::string& technique) {
  requireTechnique(technique);
  engine.name += '/' + technique;
  engine.flags.push_back("-XX:Dispatch=" + technique);
  engine.technique = technique;
  return engine;
}

void requireDistinctNames(const std::vector<Engine>& engines) {
  std::set<std::string> seen;
  for (const Engine& engine : engines) {
    if (!seen.insert(engine.name).second) fail("two engines are called '{}'", engine.name);
  }
}

}  // namespace

std::string toscaLauncher() { return ownImage() + "/bin/tosca"; }

std::string jdkHome() {
  std::string home = chosenJdk(ownImage());
  // JAVA_HOME often names the newest JDK, for other tools' sake.
  if (const std::string version = jdkVersion(home);
      !version.empty() && !isSupportedJdk(home) && !defaultJdk(ownImage()).empty()) {
    home = defaultJdk(ownImage());
    remark(fmt::format("JAVA_HOME is JDK {}, which Tosca cannot run on; using JDK {}", version, jdkVersion(home)));
    unsetenv("JAVA_HOME");
  }
  if (!isSupportedJdk(home)) fail("{}", adviceOnJdk(home));
  // An image's own java and javac are Tosca.
  return std::filesystem::exists(home + "/jdk/release") ? home + "/jdk" : home;
}

bool Engine::onlyInterprets() const {
  bool interprets = false;
  for (const std::string& flag : flags) {
    if (isListed(flag, "-Xint -XX:-UseCompiler -XX:TieredStopAtLevel=0")) interprets = true;
    if (isListed(flag, "-Xmixed -Xcomp -XX:+UseCompiler")) interprets = false;
  }
  return interprets && !isPeer;
}

bool definesEngine(std::string_view option) {
  if (isListed(option, "-Xint -Xcomp -Xmixed -XX:TieredStopAtLevel=0")) return true;
  if (!command_line::consume(option, "-XX:")) return false;
  if (option.starts_with('+') || option.starts_with('-')) option.remove_prefix(1);
  const std::string_view name = option.substr(0, option.find('='));
  return isListed(name, kFlagsOfTheTiers) && !isListed(name, kHarmlessFlags);
}

const std::vector<Engine>& ladder() {
  auto bare = [](const char* machine, int cached) {
    return fmt::format("-Xint -XX:Interpreter={} -XX:TosRegisters={} -XX:-Superinstructions -XX:-PinLocals", machine,
                       cached);
  };
  static const std::vector<Engine> kEngines = {
      toscaWith("stack", bare("stack", 0), "one dispatch for each bytecode, and every operand in memory"),
      toscaWith("stack-tos1", bare("stack", 1), "the top of the stack in a machine register"),
      toscaWith("stack-tos2", bare("stack", 2), "the top two values in machine registers"),
      toscaWith("stack-tuned", "-Xint",
                "superinstructions and pinned locals too: what -Xint runs, which is more than jit's interpreter has"),
      toscaWith("register", bare("register", 0), "three-address code with copy propagation, and nothing else"),
      toscaWith("register-tos1", bare("register", 1), "a result that is used at once stays in a machine register"),
      toscaWith("register-tos2", bare("register", 2), "two such results in machine registers"),
      toscaWith("register-tuned", "-Xint -XX:Interpreter=register", "superinstructions and pinned locals too"),
      toscaWith("baseline", kWithoutOptimisation, "as jit, but its compiler has no inlining, speculation or passes"),
      toscaWith("jit", "", "Tosca's defaults: an interpreter that profiles, and the compiler for hot methods"),
  };
  return kEngines;
}

const std::vector<Engine>& collectorEngines() {
  auto with = [](const std::string& collector, const std::string& description) {
    return toscaWith(collector, "-XX:Collector=" + collector, "as jit, " + description);
  };
  static const std::vector<Engine> kEngines = {
      with("generational", "with its default collector, which has a young and an old generation"),
      with("semispace", "with a collector that copies all live objects between two halves"),
      with("marksweep", "with a collector that marks and sweeps, and moves nothing"),
      with("none", "with no collector, so that the program ends when the heap is full"),
  };
  return kEngines;
}

Engine ladderEngine(std::string_view name) {
  if (size_t slash = name.find('/'); slash != name.npos) {
    return withTechnique(ladderEngine(name.substr(0, slash)), std::string(name.substr(slash + 1)));
  }
  Strings names;
  for (const std::vector<Engine>* list : {&ladder(), &collectorEngines()}) {
    for (const Engine& engine : *list) {
      if (engine.name == name) return engine;
      names.push_back(engine.name);
    }
  }
  fail("there is no engine '{}'; the engines are {}", name, joined(names, ", "));
}

std::vector<Engine> chooseEngines(const Strings& names, const Strings& custom, const Strings& peers) {
  std::vector<Engine> added;
  for (const std::string& definition : custom) added.push_back(customFrom(definition));
  for (const std::string& peer : peers) added.push_back(peerFrom(peer));

  std::vector<Engine> engines = names.empty() ? ladder() : std::vector<Engine>();
  for (const std::string& name : names) {
    auto own = std::ranges::find(added, name, &Engine::name);
    engines.push_back(own != added.end() ? *own : ladderEngine(name));
    if (own != added.end()) added.erase(own);
  }
  engines.insert(engines.end(), added.begin(), added.end());
  requireDistinctNames(engines);
  return engines;
}

std::vector<Engine> withDispatch(const std::vector<Engine>& engines, const Strings& techniques) {
  std::vector<Engine> crossed;
  for (const Engine& engine : engines) {
    if (techniques.empty() || engine.isPeer || !engine.technique.empty()) {
      crossed.push_back(engine);
      continue;
    }
    for (const std::string& technique : techniques) crossed.push_back(withTechnique(engine, technique));
  }
  requireDistinctNames(crossed);
  return crossed;
}

}  // namespace tosca::lab
