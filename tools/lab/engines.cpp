#include "tools/lab/engines.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

#include "tools/lab/files.h"

namespace tosca::lab {

namespace {

// At blanks, except between double quotes.
Arguments split(const std::string& line) {
  Arguments words;
  std::istringstream stream(line);
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

Engine toscaWith(const std::string& name, const std::string& flags, const std::string& description) {
  return {name, imagePath("bin/tosca"), split(flags), description};
}

Engine peerFrom(const std::string& line) {
  Arguments words = access(line.c_str(), X_OK) == 0 ? Arguments{line} : split(line);
  if (words.empty()) throw Failure("--peer needs a command, such as java or 'java -Xint'");
  std::string launcher =
      words[0].find('/') != std::string::npos ? std::filesystem::absolute(words[0]).string() : words[0];
  return {line, launcher, {words.begin() + 1, words.end()}, "another JVM", true};
}

}  // namespace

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
  Arguments names;
  for (const Engine& engine : ladder()) {
    if (engine.name == name) return engine;
    names.push_back(engine.name);
  }
  throw Failure(fmt::format("there is no engine '{}'; the engines are {}", name, joined(names, ", ")));
}

std::vector<Engine> chooseEngines(const Arguments& names, const Arguments& custom, const Arguments& peers) {
  std::vector<Engine> added;
  for (const std::string& definition : custom) {
    size_t equals = definition.find('=');
    if (equals == 0 || equals == std::string::npos || definition[0] == '-') {
      throw Failure(
          fmt::format("--engine takes NAME=FLAGS, such as 'nocache=-Xint -XX:-UseInlineCaches', not '{}'", definition));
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
    if (!seen.insert(engine.name).second) throw Failure(fmt::format("two engines are called '{}'", engine.name));
  }
  return engines;
}

std::string joined(const Arguments& words, std::string_view separator) {
  std::string line;
  for (const std::string& word : words) line.append(&word == words.data() ? "" : separator).append(word);
  return line;
}

}  // namespace tosca::lab
