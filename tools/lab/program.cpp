#include "tools/lab/program.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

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

// Takes the next word or punctuation mark off the front. Comments and literals are blanks.
std::string_view takeToken(std::string_view& rest) {
  auto isWordPart = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '.' || c >= 0x80;
  };
  constexpr std::string_view kBrackets[][2] = {
      {"//", "\n"}, {"/*", "*/"}, {R"(""")", R"(""")"}, {"\"", "\""}, {"'", "'"}};
  for (const auto& [opening, closing] : kBrackets) {
    if (!rest.starts_with(opening)) continue;
    size_t at = opening.size();
    while (at < rest.size() && !rest.substr(at).starts_with(closing))
      at += rest[at] == '\\' && opening == closing ? 2 : 1;
    rest.remove_prefix(std::min(rest.size(), at + closing.size()));
    return " ";
  }
  std::string_view token =
      rest.substr(0, std::max<size_t>(1, std::ranges::find_if_not(rest, isWordPart) - rest.begin()));
  rest.remove_prefix(token.size());
  return token;
}

// The JDK's javac does it, since the VM under study should not also prepare its own input.
void compile(const Arguments& sources, const Arguments& options, const std::string& classes) {
  Arguments command = {
      imagePath("jdk/bin/javac"), "-J-XX:TieredStopAtLevel=1", "-g", "-proc:none", "-encoding", "UTF-8", "-d", classes};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), sources.begin(), sources.end());
  run({.arguments = command}).require("compiling " + sources[0]);
}

void compileSource(Program& program, const ScratchFolder& scratch, const std::string& encoding) {
  program.sourceFile = program.main[0];
  std::string text = readText(program.sourceFile, encoding);
  Declarations declared = findDeclarations(text);
  if (declared.mainClass.empty()) throw Failure(program.sourceFile + " declares no class");
  // `java FILE.java` lets the file have any name, and javac does not.
  std::string source = program.sourceFile;
  std::string name = declared.publicClass.empty() ? fs::path(source).stem().string() : declared.publicClass;
  if (name + ".java" != fs::path(source).filename() || text != readFile(source))
    writeFile(source = scratch.path(name + ".java"), text);

  const char* inherited = std::getenv("CLASSPATH");
  std::string classPath = inherited != nullptr ? inherited : ".";
  Arguments kept;
  Arguments forJavac = {"-sourcepath", ""};
  for (auto at = program.options.begin(); at != program.options.end();) {
    auto end = at + (takesValue(*at) ? 2 : 1);
    std::string option = at->substr(0, at->find('='));
    if (isClassPath(option)) classPath = end - at == 2 ? at[1] : at->substr(at->find('=') + 1);
    if (concernsJavac(option)) forJavac.insert(forJavac.end(), at, end);
    if (!isClassPath(option) && option != "--source") kept.insert(kept.end(), at, end);
    at = end;
  }
  forJavac.insert(forJavac.end(), {"-cp", classPath});
  compile({source}, forJavac, scratch.path("classes"));
  kept.insert(kept.end(), {"-cp", scratch.path("classes") + ":" + classPath});
  program.options = kept;
  program.name = program.main[0] = declared.mainClass;
}

}  // namespace

Arguments Program::commandOn(const Engine& engine, const Arguments& extraFlags) const {
  Arguments command = {engine.launcher};
  for (const Arguments* part : {&options, &engine.flags, &extraFlags, &main})
    command.insert(command.end(), part->begin(), part->end());
  return command;
}

Declarations findDeclarations(std::string_view text) {
  std::string lines(text);
  std::ranges::replace(lines, '\r', '\n');  // either ends a comment
  std::string_view source = lines;
  Declarations found;
  std::string package;
  std::string_view previous;
  bool isPublic = false;
  for (int depth = 0; !source.empty();) {
    std::string_view token = takeToken(source);
    if (token == "{" || token == "(") depth++;
    if (token == "}" || token == ")") depth--;
    if (depth != 0 || std::isspace(static_cast<unsigned char>(token[0])) != 0) continue;
    if (previous == "package") package = std::string(token) + ".";
    if (isOneOf(previous, {"class", "interface", "enum", "record"})) {
      if (found.mainClass.empty()) found.mainClass = package + std::string(token);
      if (isPublic) found.publicClass = token;
      isPublic = false;
    }
    isPublic |= token == "public";
    previous = token;
  }
  return found;
}

Program prepareProgram(const Arguments& javaArguments, const ScratchFolder& scratch, const std::string& encoding) {
  auto at = javaArguments.begin();
  auto namesProgram = [](const std::string& word) { return isOneOf(word, {"-jar", "-m", "--module"}); };
  auto isOption = [&](const std::string& word) {
    return word.starts_with('-') && !namesProgram(word) && !word.starts_with("--module=");
  };
  // An @file may hold options or the program itself. It counts as options unless it comes last.
  while (at != javaArguments.end() && (isOption(*at) || (at->starts_with('@') && at + 1 != javaArguments.end()))) {
    at += takesValue(*at) && at + 1 != javaArguments.end() ? 2 : 1;
  }
  if (at == javaArguments.end() || (namesProgram(*at) && at + 1 == javaArguments.end())) {
    throw Failure(fmt::format("'{}' names no program: give a class, a .java file, -jar FILE or -m MODULE",
                              joined(javaArguments)));
  }
  Program program{namesProgram(*at) ? at[1] : *at, {javaArguments.begin(), at}, {at, javaArguments.end()}, ""};
  if (strcasecmp(fs::path(*at).extension().c_str(), ".java") == 0) compileSource(program, scratch, encoding);
  return program;
}

Program prepareBundled(const Arguments& assetNames, const ScratchFolder& scratch) {
  Arguments sources;
  for (const std::string& name : assetNames) writeFile(sources.emplace_back(scratch.path(name)), labAsset(name));
  compile(sources, {"--release", "8", "-Xlint:-options"}, scratch.path("bundled"));  // so that any peer can run them
  std::string name = fs::path(assetNames[0]).stem();
  return {name, {"-cp", scratch.path("bundled")}, {name}, ""};
}

}  // namespace tosca::lab
