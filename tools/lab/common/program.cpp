#include "tools/lab/common/program.h"

#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>

#include "tools/lab/common/declarations.h"

namespace tosca::lab {

namespace fs = std::filesystem;

namespace {

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

bool isClassPath(std::string_view option) { return isOneOf(option, {"-cp", "-classpath", "--class-path"}); }
bool concernsJavac(std::string_view option) {
  return isOneOf(option, {"-p", "--module-path", "--upgrade-module-path", "--add-modules", "--limit-modules",
                          "--add-exports", "--add-reads", "--patch-module", "--source", "--enable-preview"});
}
bool takesValue(std::string_view option) {
  return isClassPath(option) || isOneOf(option, {"--add-opens", "--enable-native-access"}) ||
         (concernsJavac(option) && option != "--enable-preview");
}

bool namesProgram(std::string_view option) { return isOneOf(option, {"-jar", "-m", "--module"}); }

// An option of the launcher, as "-cp x", "--class-path=x" or "-Xint".
struct Option {
  std::string name() const { return words[0].substr(0, words[0].find('=')); }
  std::string value() const { return words.size() > 1 ? words[1] : words[0].substr(words[0].find('=') + 1); }

  Arguments words;
};

// Takes them off the front, which leaves the program and its own arguments.
std::vector<Option> takeOptions(std::span<const std::string>& words) {
  std::vector<Option> options;
  while (!words.empty()) {
    const std::string& word = words[0];
    bool isOption = word.starts_with('-') && !namesProgram(word) && !word.starts_with("--module=");
    // An @file may hold options or the program itself. It counts as options unless it comes last.
    if (!isOption && !(word.starts_with('@') && words.size() > 1)) break;
    size_t length = takesValue(word) && words.size() > 1 ? 2 : 1;
    options.push_back({{words.begin(), words.begin() + length}});
    words = words.subspan(length);
  }
  return options;
}

std::string classPathOf(const std::vector<Option>& options) {
  const char* inherited = std::getenv("CLASSPATH");
  std::string classPath = inherited != nullptr ? inherited : ".";
  for (const Option& option : options) {
    if (isClassPath(option.name())) classPath = option.value();
  }
  return classPath;
}

void append(Arguments& words, const Arguments& more) { words.insert(words.end(), more.begin(), more.end()); }

// The JDK's javac does it, since the VM under study should not also prepare its own input.
void compile(const Arguments& sources, const Arguments& options, const std::string& classes) {
  Arguments command = {
      jdkHome() + "/bin/javac", "-J-XX:TieredStopAtLevel=1", "-g", "-proc:none", "-encoding", "UTF-8", "-d", classes};
  append(command, options);
  append(command, sources);
  run({.arguments = command}).require("compiling " + sources[0]);
}

// Turns `java OPTIONS FILE.java` into `java OPTIONS -cp CLASSES MAIN`.
void compileSource(Program& program, const std::vector<Option>& options, const ScratchFolder& scratch,
                   const std::string& encoding) {
  program.sourceFile = program.main[0];
  std::string text = readText(program.sourceFile, encoding);
  if (text.starts_with("#!")) text.replace(0, 2, "//");
  Declarations declared = findDeclarations(text);

  // `java` lets the file have any name, and javac does not. Nor does javac take a byte order mark.
  fs::path source = program.sourceFile;
  std::string name = (declared.publicClass.empty() ? source.stem().string() : declared.publicClass) + ".java";
  if (name != source.filename() || text != readFile(source)) {
    source = scratch.path(name);
    writeFile(source, text);
  }
  Arguments forJavac = {"-sourcepath", "", "-cp", program.classPath};
  program.options = {"-cp", scratch.path("classes") + ":" + program.classPath};
  for (const Option& option : options) {
    if (concernsJavac(option.name())) append(forJavac, option.words);
    if (!isClassPath(option.name()) && option.name() != "--source") append(program.options, option.words);
  }
  compile({source}, forJavac, scratch.path("classes"));
  // Only now, since javac tells best what is wrong with a file.
  if (declared.firstClass.empty()) fail("{} declares no class", program.sourceFile);

  std::string prefix = declared.package.empty() ? "" : declared.package + '.';
  program.name = program.main[0] = prefix + declared.firstClass;
  std::ranges::replace(prefix, '.', '/');
  program.sourcePath = prefix + name;
}

}  // namespace

Arguments Program::commandOn(const Engine& engine, const Arguments& extraFlags) const {
  Arguments command = {engine.launcher};
  for (const Arguments* part : {&options, &engine.flags, &extraFlags, &main}) append(command, *part);
  return command;
}

Program prepareProgram(const ProgramOptions& given, const ScratchFolder& scratch) {
  std::span<const std::string> rest = given.javaArguments;
  std::vector<Option> options = takeOptions(rest);
  if (rest.empty() || (namesProgram(rest[0]) && rest.size() == 1)) {
    fail("'{}' names no program: give a class, a .java file, -jar FILE or -m MODULE", joined(given.javaArguments));
  }
  Program program{rest[namesProgram(rest[0]) ? 1 : 0], {}, {rest.begin(), rest.end()}, classPathOf(options)};
  for (const Option& option : options) append(program.options, option.words);
  // As the launcher decides it, to which the case of the ending does not matter.
  bool isSource = strcasecmp(fs::path(rest[0]).extension().c_str(), ".java") == 0 ||
                  std::ranges::count(options, "--source", &Option::name) != 0;
  if (isSource) compileSource(program, options, scratch, given.encoding);
  return program;
}

Program prepareBundled(const Strings& assetNames, const ScratchFolder& scratch) {
  Arguments sources;
  for (const std::string& name : assetNames) writeFile(sources.emplace_back(scratch.path(name)), labAsset(name));
  compile(sources, {"--release", "8", "-Xlint:-options"}, scratch.path("bundled"));  // so that any peer can run them
  std::string name = fs::path(assetNames[0]).stem();
  return {name, {"-cp", scratch.path("bundled")}, {name}};
}

}  // namespace tosca::lab
