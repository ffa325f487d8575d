#include "runtime/base/options.h"

#include <algorithm>

#include "runtime/base/command_line/parser.h"
#include "runtime/base/flag_listing.h"

namespace tosca {

Options& options() {
  static Options* const instance = new Options;  // never destroyed: daemon threads run during exit
  return *instance;
}

const std::string* Options::findProperty(std::string_view key) const {
  for (const Property& property : properties) {
    if (property.key == key) return &property.value;
  }
  return nullptr;
}

void Options::setProperty(std::string_view key, std::string_view value) {
  if (key == "java.class.path") classPath = value;
  for (Property& property : properties) {
    if (property.key == key) {
      property.value = value;
      return;
    }
  }
  properties.push_back({std::string(key), std::string(value)});
}

bool Options::assertionsEnabled(std::string_view className, bool isBootClass) const {
  // The directive for the class wins, then that for the innermost package; among equals, the last.
  std::string name(className);
  std::replace(name.begin(), name.end(), '/', '.');
  for (bool isPackage = false;; isPackage = true) {
    for (auto directive = assertions.rbegin(); directive != assertions.rend(); ++directive) {
      if (directive->isPackage == isPackage && directive->name == name) return directive->enabled;
    }
    size_t dot = name.rfind('.');
    if (dot == name.npos && isPackage) return isBootClass ? systemAssertions : userAssertions;
    name.resize(dot == name.npos ? 0 : dot);
  }
}

bool parseOptions(std::span<const char* const> arguments, bool ignoreUnrecognized, std::string_view builtIn) {
  command_line::Parser parser(ignoreUnrecognized);
  std::vector<std::string> commandLine(arguments.begin(), arguments.end());
  parser.lookAhead(commandLine);
  return parser.parseText(builtIn, "the options of this runtime", flags::Flag::Origin::kFile) &&
         parser.parseEnvironment("JAVA_TOOL_OPTIONS") &&
         parser.parseAll(commandLine, flags::Flag::Origin::kCommandLine) && parser.parseEnvironment("_JAVA_OPTIONS") &&
         parser.finish();
}

void resetOptions() {
  options() = {};
  for (const flags::Flag& flag : flags::all()) flag.reset();
  flags::forgetForeignFlags();
}

}  // namespace tosca
