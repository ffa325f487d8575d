#include "tools/lab/explain.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <climits>
#include <map>
#include <nlohmann/json.hpp>

#include "tools/lab/page.h"
#include "tools/lab/studied_run.h"

namespace tosca::lab {

namespace {

using nlohmann::json;

constexpr int kEntryBci = -1;  // as in tools/libjvm/explain_report.h; the other negative one is for code out of line

constexpr const char* kLegend =
    "Numbers are bytecode indices (bci), and @ is a jump to one. In the two machines' code, `stack` is the operand "
    "stack "
    "in memory, r8 and r9 cache its top, t0 and up are the register machine's temporaries, and x(r12) is a local that "
    "is also pinned in a machine register.";

struct ExplainOptions : StudyOptions {
  std::string subject;
};

// Moves the rows of each listing to `lines`: for each source line, a cell for each listing.
void groupByLine(json& subject, const StudiedRun& run) {
  constexpr int kEntry = INT_MIN;
  constexpr int kOutOfLine = INT_MAX;
  json& listings = subject["listings"];
  std::map<int, std::vector<json>> cells;
  for (size_t column = 0; column < listings.size(); column++) {
    for (json& row : listings[column]["rows"]) {
      int line = row["bci"] >= 0 ? row["line"].get<int>() : row["bci"] == kEntryBci ? kEntry : kOutOfLine;
      cells.try_emplace(line, listings.size(), json::array()).first->second[column].push_back(std::move(row));
    }
    listings[column].erase("rows");
  }
  Arguments source = run.sourceLines(subject["source"]).value_or(Arguments());
  subject["legend"] = kLegend;
  json& lines = subject["lines"] = json::array();
  for (auto& [line, row] : cells) {
    bool isReal = line > 0 && line != kOutOfLine;
    std::string text = line == kEntry                             ? "(entering the method)"
                       : line == kOutOfLine                       ? "(out of line: slow paths and exits)"
                       : !isReal                                  ? "(the class file has no line numbers)"
                       : std::cmp_less_equal(line, source.size()) ? CLI::detail::trim_copy(source[line - 1], " \t")
                                                                  : "(no source: --source-path names its folder)";
    lines.push_back({{"number", isReal ? line : 0}, {"text", text}, {"cells", std::move(row)}});
  }
}

// Columns of the terminal. CJK characters take two.
size_t widthOf(std::string_view text) {
  auto width = [](unsigned char byte) { return byte >= 0xE3 ? 2 : (byte & 0xC0) == 0x80 ? 0 : 1; };
  return std::transform_reduce(text.begin(), text.end(), size_t{0}, std::plus(), width);
}

// A row of one cell is a heading, and does not widen its column.
void printAligned(std::vector<Arguments> rows, std::string_view separator) {
  std::vector<size_t> widths;
  for (Arguments& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); i++) {
      std::ranges::replace_if(row[i], [](unsigned char byte) { return byte < ' '; }, ' ');
      if (row.size() > 1) widths[i] = std::max(widths[i], widthOf(row[i]));
    }
  }
  for (Arguments& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); i++) row[i].append(widths[i] - widthOf(row[i]), ' ');
    std::string line = "  " + joined(row, separator);
    fmt::print("{}\n", CLI::detail::rtrim(line, " "));
  }
}

void printListings(const json& subject) {
  fmt::print("\n");
  std::vector<Arguments> rows(2);
  for (const json& listing : subject["listings"]) {
    rows[0].push_back(listing["title"]);
    rows[1].push_back(listing["note"]);
  }
  for (const json& line : subject["lines"]) {
    std::string text = line["text"];
    rows.push_back({""});
    rows.push_back({line["number"] > 0 ? fmt::format("line {}: {}", line["number"].get<int>(), text) : text});
    size_t first = rows.size();
    const json& cells = line["cells"];
    for (size_t column = 0; column < cells.size(); column++) {
      rows.resize(std::max(rows.size(), first + cells[column].size()), Arguments(cells.size()));
      for (size_t i = 0; i < cells[column].size(); i++) {
        const json& row = cells[column][i];
        rows[first + i][column] =
            fmt::format("{:>3} {}", row["bci"] >= 0 ? row["bci"].dump() : "", row["text"].get<std::string>());
      }
    }
  }
  printAligned(rows, " | ");
  fmt::print("\n{}\n", kLegend);
}

void print(const json& subject) {
  fmt::print("\n{}\n", subject["title"].get<std::string>());
  if (!subject["listings"].empty()) printListings(subject);
  for (const json& table : subject["tables"]) {
    std::string note = table["note"];
    fmt::print("\n{}{}{}\n", table["title"].get<std::string>(), note.empty() ? "" : ". ", note);
    std::vector<Arguments> rows = table["rows"];
    rows.insert(rows.begin(), rows.empty() ? Arguments{"(none)"} : table["columns"].get<Arguments>());
    printAligned(rows, "  ");
  }
}

void explain(const ExplainOptions& options) {
  Engine engine = ladderEngine(options.engine);
  std::erase(engine.flags, "-Xint");
  requireWritable(options.html);
  StudiedRun run(options);
  // -Xbatch makes the profile, and so the compiled code, the same in every run.
  json report = json::parse(run.report(engine, {"-Xbatch", "-XX:Explain=" + options.subject}, "ExplainFile"));
  if (report.contains("error")) throw Failure(report["error"].get<std::string>());
  if (report.contains("missing")) {
    throw Failure(fmt::format("there is no {} {}.{}", report["missing"] == "class" ? "class or method" : "method",
                              options.subject, suggest(options.subject, report["names"])));
  }
  for (json& subject : report["subjects"]) {
    groupByLine(subject, run);
    if (options.html.empty()) print(subject);
  }
  if (options.html.empty()) return;
  writeFile(options.html, htmlOf({.title = options.subject,
                                  .styles = {"course.css", "explain.css"},
                                  .scripts = {"course.js", "explain.js"},
                                  .json = report.dump()}));
  fmt::print(stderr, "Wrote {}.\n", options.html);
}

}  // namespace

void addExplainCommand(CLI::App& app) {
  auto options = std::make_shared<ExplainOptions>();
  options->engine = "jit";
  CLI::App& command = *app.add_subcommand("explain", "Show what the VM made of a class or a method");
  command.add_option("subject", options->subject, "CLASS or CLASS.METHOD, such as java.lang.String.hashCode")
      ->required();
  command.add_option("--engine", options->engine, "Cache and fold in both machines as this engine of `compare` does")
      ->type_name("NAME")
      ->capture_default_str();
  options->addTo(command);
  command.footer(
      "It runs the program to its end first. Without --html, it prints. For example:\n"
      "  tosca-lab explain Shapes.measure --html shapes.html -- examples/Shapes.java");
  command.callback([options] { explain(*options); });
}

}  // namespace tosca::lab
