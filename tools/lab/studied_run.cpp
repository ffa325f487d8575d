#include "tools/lab/studied_run.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <numeric>

namespace tosca::lab {

namespace fs = std::filesystem;

namespace {

// Levenshtein's, ignoring case.
size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); i++) {
      size_t replaced =
          diagonal + (std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[i - 1])) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

// A name may have been given without its package, or without its outer class.
size_t distanceToName(std::string_view wanted, std::string_view name) {
  size_t best = 2 * editDistance(wanted, name);
  for (size_t at = name.find_first_of(".$"); at != std::string_view::npos; at = name.find_first_of(".$", at + 1)) {
    best = std::min(best, 2 * editDistance(wanted, name.substr(at + 1)) + 1);
  }
  return best;
}

// At CR, LF or both, as javac counts lines.
Arguments splitLines(std::string_view text) {
  Arguments lines;
  while (!text.empty()) {
    size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  return lines;
}

}  // namespace

void StudyOptions::addTo(CLI::App& command) {
  command.add_option("--html", html, "Write one page that opens offline")->type_name("FILE");
  command.add_option("--source-path", sourcePath, "More folders to find source in, separated by colons")
      ->type_name("DIRS");
  command.add_option("--encoding", encoding, "Of the source, such as GBK")->type_name("NAME")->capture_default_str();
  command.add_option("--timeout", timeoutSeconds, "Give up on the program after this many seconds")
      ->check(CLI::PositiveNumber.description(""))
      ->capture_default_str();
  command.add_option("java-arguments", javaArguments, "After --: what you would give to java")->required();
}

StudiedRun::StudiedRun(const StudyOptions& options)
    : options_(options), program_(prepareProgram(options.javaArguments, scratch_, options.encoding)) {}

std::string StudiedRun::report(const Engine& engine, Arguments flags, const std::string& reportFlag) {
  std::string file = scratch_.path("report.json");
  flags.push_back(fmt::format("-XX:{}={}", reportFlag, file));
  Command command{.arguments = program_.commandOn(engine, flags), .timeoutSeconds = options_.timeoutSeconds};
  command.sharesStreams = true;
  Outcome outcome = run(command);
  if (!fs::exists(file)) {
    outcome.require(program_.name);
    throw Failure(program_.name + " did not run");
  }
  if (!outcome.succeeded()) fmt::print(stderr, "tosca-lab: {} {}\n", program_.name, outcome.explanation());
  return readFile(file);
}

std::string StudiedRun::findSource(const std::string& path) const {
  // A class file can say anything, and a page is made to be passed on.
  fs::path relative(path);
  if (relative.extension() == "" || relative.is_absolute() || std::ranges::count(relative, "..") != 0) return "";
  fs::path given = program_.sourceFile;
  if (!given.empty() &&
      (given.filename() == relative.filename() || fs::exists(scratch_.path(relative.filename().string())))) {
    return given;
  }

  const char* inherited = std::getenv("CLASSPATH");
  std::string folders = fmt::format("{}:{}", options_.sourcePath, inherited != nullptr ? inherited : "");
  for (size_t i = 1; i < program_.options.size(); i++) {
    const std::string& option = program_.options[i - 1];
    if (option == "-cp" || option == "-classpath" || option == "--class-path") folders += ":" + program_.options[i];
  }
  for (const std::string& folder : CLI::detail::split(folders + ":.:src:src/main/java", ':')) {
    for (const fs::path& candidate : {folder / relative, folder / relative.filename()}) {
      std::error_code ignored;
      if (!folder.empty() && fs::is_regular_file(candidate, ignored)) return candidate;
    }
  }
  return "";
}

std::optional<Arguments> StudiedRun::sourceLines(const std::string& path) const {
  std::string file = findSource(path);
  if (file.empty()) return std::nullopt;
  return splitLines(readText(file, options_.encoding));
}

std::string suggest(const std::string& wanted, const Arguments& names) {
  constexpr size_t kMostOffered = 3;
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const std::string& name : names) ranked.emplace_back(distanceToName(wanted, name), name);
  std::ranges::sort(ranked);
  Arguments nearest;
  for (const auto& [distance, name] : ranked) {
    if (nearest.size() < kMostOffered && distance <= 2 * ranked[0].first + 2) nearest.push_back(name);
  }
  return nearest.empty() ? "" : fmt::format(" The nearest: {}", joined(nearest, ", "));
}

}  // namespace tosca::lab
