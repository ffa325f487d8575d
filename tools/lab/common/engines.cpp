#include "tools/lab/common/engines.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

#include "runtime/base/jdk_search.h"
#include "tools/lab/common/failure.h"

namespace tosca::lab {

namespace {

std::string ownImage() { return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path(); }

// At blanks, except between double quotes.
Arguments splitWords(const std::string& line) {
  Arguments words;
  std::istringstream stream(line);
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

Engine toscaWith(const std::string& name, const std::string& flags, const std::string& description) {
  return {name, toscaLauncher(), splitWords(flags), description};
}

Engine peerFrom(const std::string& line) {
  Arguments words = access(line.c_str(), X_OK) == 0 ? Arguments{line} : splitWords(line);
  if (words.empty()) fail("--peer needs a command, such as java or 'java -Xint'");
  std::string launcher =
      words[0].find('/') != std::string::npos ? std::filesystem::absolute(words[0]).string() : words[0];
  return {line, launcher, {words.begin() + 1, words.end()}, "another JVM", true};
}

}  // namespace

std::string toscaLauncher() { return ownImage() + "/bin/tosca"; }

std::string jdkHome() {
  std::string home = chosenJdk(ownImage());
  if (!isJdk17(home)) fail("{}", adviceOnJdk(home));
  // An image's own java and javac are Tosca.
  return std::filesystem::exists(home + "/jdk/release") ? home + "/jdk" : home;
}

bool Engine::onlyInterprets() const {
  return !isPeer && std::ranges::count(flags, "-Xint") + std::ranges::count(flags, "-XX:-UseCompiler") != 0;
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
      toscaWith("stack-tuned", "-Xint", "superinstructions and pinned locals too: the default interpreter"),
      toscaWith("register", bare("register", 0), "three-address code with copy propagation, and nothing else"),
      toscaWith("register-tos1", bare("register", 1), "a result that is used at once stays in a machine register"),
      toscaWith("register-tuned", "-Xint -XX:Interpreter=register", "superinstructions and pinned locals too"),
      toscaWith("jit", "", "the default interpreter, and the compiler for hot methods"),
  };
  return kEngines;
}

const Engine& ladderEngine(std::string_view name) {
  Strings names;
  for (const Engine& engine : ladder()) {
    if (engine.name == name) return engine;
    names.push_back(engine.name);
  }
  fail("there is no engine '{}'; the engines are {}", name, joined(names, ", "));
}

std::vector<Engine> chooseEngines(const Strings& names, const Strings& custom, const Strings& peers) {
  std::vector<Engine> added;
  for (const std::string& definition : custom) {
    size_t equals = definition.find('=');
    if (equals == 0 || equals == std::string::npos || definition[0] == '-') {
      fail("--engine takes NAME=FLAGS, such as 'nocache=-Xint -XX:-UseInlineCaches', not '{}'", definition);
    }
    added.push_back(toscaWith(definition.substr(0, equals), definition.substr(equals + 1), "your own flags"));
  }
  for (const std::string& peer : peers) added.push_back(peerFrom(peer));

  std::vector<Engine> engines = names.empty() ? ladder() : std::vector<Engine>();
  for (const std::string& name : names) {
    auto own = std::ranges::find(added, name, &Engine::name);
    engines.push_back(own != added.end() ? *own : ladderEngine(name));
    if (own != added.end()) added.erase(own);
  }
  engines.insert(engines.end(), added.begin(), added.end());
  std::set<std::string> seen;
  for (const Engine& engine : engines) {
    if (!seen.insert(engine.name).second) fail("two engines are called '{}'", engine.name);
  }
  return engines;
}

}  // namespace tosca::lab
