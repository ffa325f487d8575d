#include "tools/lab/compare/compare_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace tosca::lab {

namespace {

using Engines = std::vector<const Json*>;

struct Measure {
  const char* key;
  const char* title;
};
constexpr Measure kCosts[] = {{"dispatches", "dispatches"},
                              {"operand_loads", "operand loads"},
                              {"operand_stores", "operand stores"},
                              {"code_bytes", "code bytes"}};

int colourOf(const Json& engine) { return lab::colourOf(engine["name"], engine["peer"]); }

std::string percentText(double part, double whole) {
  return whole == 0 ? "-" : fmt::format("{:.1f}%", 100 * part / whole);
}

std::string changeText(const Json& before, const Json& after) {
  if (before.is_null() || after.is_null() || before == 0) return "-";
  return fmt::format("{:+.1f}%", 100 * (after.get<double>() / before.get<double>() - 1));
}

// Of object[key] and its margin.
std::string estimateText(const Json& object, const std::string& key, double scale, int decimals) {
  if (object[key].is_null()) return "-";
  std::string text = fmt::format("{:.{}f}", scale * object[key].get<double>(), decimals);
  const Json& margin = object[key + "_margin"];
  return margin.is_null() ? text : fmt::format("{} ± {:.{}f}", text, scale * margin.get<double>(), decimals);
}

std::string millisecondsText(const Json& engine, const char* key) { return estimateText(engine, key, 1000, 1); }

void addRivals(Report& report, const Json& results) {
  if (results["rivals"].empty()) return;
  auto named = [&](const Json& name) -> const Json& {
    return *std::find_if(results["engines"].begin(), results["engines"].end(),
                         [&](const Json& engine) { return engine["name"] == name; });
  };
  Table table{{"from", "to"}, 2};
  for (const Measure& cost : kCosts) table.heading.emplace_back(cost.title);
  if (results["runs"] != 0) table.heading.insert(table.heading.end(), {"times as fast", "verdict"});
  for (const Json& pair : results["rivals"]) {
    Row& row = table.rows.emplace_back(Row{pair["stack"], pair["register"]});
    for (const Measure& cost : kCosts) {
      row.push_back(changeText(named(pair["stack"])[cost.key], named(pair["register"])[cost.key]));
    }
    if (results["runs"] != 0) row.insert(row.end(), {estimateText(pair, "speedup", 1, 2), pair["verdict"]});
  }
  report.heading("From the stack machine to the register machine");
  report.table(table);
}

Chart timeChart(const std::string& title, const Json& engines, const std::string& key) {
  Chart chart{title};
  for (const Json& engine : engines) {
    double mean = engine[key];
    double margin = engine[key + "_margin"].is_null() ? 0 : engine[key + "_margin"].get<double>();
    chart.bars.push_back(
        {engine["name"], mean, millisecondsText(engine, key.c_str()), colourOf(engine), mean - margin, mean + margin});
  }
  return chart;
}

void addTimes(Report& report, const Json& results) {
  const Json& engines = results["engines"];
  Table times{{"engine", "whole run, ms", "start-up, ms", "program, ms", "times as fast", "verdict"}};
  Table events{{"engine", "cycles", "instructions", "branch misses"}};
  for (const Json& engine : engines) {
    times.rows.push_back({engine["name"], millisecondsText(engine, "seconds"),
                          millisecondsText(engine, "startup_seconds"), millisecondsText(engine, "program_seconds"),
                          estimateText(engine, "speedup", 1, 2), engine["verdict"]});
    if (engine["cycles"].is_null() && engine["instructions"].is_null()) continue;
    events.rows.push_back({engine["name"], countText(engine["cycles"]), countText(engine["instructions"]),
                           countText(engine["branch_misses"])});
  }
  report.heading("Time");
  report.table(times);
  report.paragraph(
      fmt::format("Runs on each engine: {}, uncounted and taken in turns. ± is the 95% confidence interval of the "
                  "mean. Start-up is the time of an empty program, and the program's time is the rest; engines are "
                  "compared on that. A dash means that it is too short to measure.",
                  countText(results["runs"])));
  report.barCharts(
      {timeChart("Program, ms", engines, "program_seconds"), timeChart("Start-up, ms", engines, "startup_seconds")});
  if (!events.rows.empty()) return report.table(events);
  std::string state = results["hardware_counters"];
  report.paragraph("Cycles, instructions and branch misses are " +
                   (state == "available" ? "unavailable: the kernel counted none" : state) + ".");
}

// `part` is "user", "jdk", or null for both.
Table countsTable(const Engines& engines, const char* part) {
  Table table{{"engine", "bytecodes"}};
  for (const Measure& cost : kCosts) table.heading.emplace_back(cost.title);
  table.heading.insert(table.heading.end(), {"cache hits", "cache misses"});
  for (const Json* engine : engines) {
    const Json& counts = part != nullptr ? (*engine)[part] : *engine;
    Row& row = table.rows.emplace_back(Row{(*engine)["name"], countText(counts["bytecodes"])});
    for (const Measure& cost : kCosts) row.push_back(countText(counts[cost.key]));
    row.insert(row.end(), {countText(counts["inline_cache_hits"]), countText(counts["inline_cache_misses"])});
  }
  return table;
}

void addCounts(Report& report, const Json& results, const Engines& engines) {
  const Json& first = *engines[0];
  Strings patterns = results["method_patterns"];
  report.heading(patterns.empty() ? "Counts, from main on" : "Counts of " + joined(patterns, ", ") + ", from main on");
  report.table(countsTable(engines, nullptr));
  std::vector<Chart> charts;
  for (const Measure& cost : kCosts) {
    Chart& chart = charts.emplace_back(Chart{cost.title});
    chart.title[0] = static_cast<char>(std::toupper(chart.title[0]));
    for (const Json* engine : engines) {
      chart.bars.push_back({(*engine)["name"], (*engine)[cost.key], countText((*engine)[cost.key]), colourOf(*engine)});
    }
  }
  report.barCharts(charts);
  report.paragraph(
      fmt::format("Loads and stores are those of locals and operands in the frame, read off each handler's machine "
                  "code. Code is the threaded code of the methods that ran, from {} bytes of bytecode. Counted apart, "
                  "on {}: {} resolutions, and {} dispatches that stand for no bytecode, such as entering a "
                  "synchronized or native method. The program's own classes ran {} of the bytecodes.",
                  countText(first["bytecode_bytes"]), first["name"].get<std::string>(), countText(first["resolutions"]),
                  countText(first["bookkeeping"]), percentText(first["user"]["bytecodes"], first["bytecodes"])));
  if (first["user"]["bytecodes"] == 0 || first["jdk"]["bytecodes"] == 0) return;
  report.heading("The program's own classes");
  report.table(countsTable(engines, "user"));
  report.foldedTable("The JDK's classes", countsTable(engines, "jdk"));
}

// The first engine's commonest entries of a list, with one of their numbers on every engine.
Table breakdown(const Engines& engines, const char* list, const char* nameKey, const char* key, size_t most) {
  Table table{{nameKey, "bytecodes"}};
  for (const Json& item : (*engines[0])[list]) {
    if (table.rows.size() < most) table.rows.push_back({item[nameKey], countText(item["bytecodes"])});
  }
  for (const Json* engine : engines) {
    table.heading.push_back((*engine)["name"]);
    std::map<std::string, Json> numbers;
    for (const Json& item : (*engine)[list]) numbers[item[nameKey]] = item[key];
    for (Row& row : table.rows) row.push_back(countText(numbers[row[0]]));
  }
  return table;
}

Table shares(const Json& engine, const char* list, const char* nameKey, const char* key, size_t most) {
  Table table{{nameKey, "times", "share"}};
  for (const Json& item : engine[list]) {
    if (table.rows.size() < most) {
      table.rows.push_back({item[nameKey], countText(item[key]), percentText(item[key], engine[key])});
    }
  }
  return table;
}

void addBreakdowns(Report& report, const Engines& engines) {
  constexpr size_t kFew = 8;
  constexpr size_t kMany = 200;
  constexpr size_t kLongestName = 48;
  // A terminal has room for a few engines only.
  Engines few = engines;
  if (few.size() > 4) {
    std::erase_if(
        few, [](const Json* engine) { return (*engine)["name"].get<std::string>().find("-tos") != std::string::npos; });
  }
  for (auto [list, nameKey] : {std::pair("methods", "method"), std::pair("opcodes", "opcode")}) {
    report.heading(fmt::format("Dispatches by {}", nameKey));
    Table commonest = breakdown(few, list, nameKey, "dispatches", kFew);
    for (Row& row : commonest.rows) {
      if (row[0].size() > kLongestName) row[0] = row[0].substr(0, row[0].rfind('('));
    }
    report.table(commonest);
    for (const Measure& cost : kCosts) {
      if (!(*engines[0])[list].empty() && !(*engines[0])[list][0].contains(cost.key)) continue;
      report.foldedTable(fmt::format("More {}, on every engine: {}", list, cost.title),
                         breakdown(engines, list, nameKey, cost.key, kMany));
    }
  }
  report.heading("The commonest pairs of bytecodes");
  report.table(shares(*engines[0], "pairs", "pair", "bytecodes", kFew));
  report.foldedTable("More pairs", shares(*engines[0], "pairs", "pair", "bytecodes", kMany));
  for (const Json* engine : engines) {
    report.foldedTable("The commonest instructions on " + (*engine)["name"].get<std::string>(),
                       shares(*engine, "instructions_by_form", "form", "dispatches", kMany));
  }
}

void addKernels(Report& report, const Json& results) {
  bool isTimed = results["runs"] != 0;
  Table table{{"engine"}};
  for (const Json& engine : results["engines"]) table.rows.push_back({engine["name"]});
  std::vector<Chart> charts;
  for (const Json& kernel : results["kernels"]) {
    table.heading.push_back(kernel["program"]);
    for (size_t i = 0; i < table.rows.size(); i++) {
      const Json& engine = kernel["engines"][i];
      table.rows[i].push_back(isTimed ? millisecondsText(engine, "program_seconds") : countText(engine["dispatches"]));
    }
    if (isTimed) charts.push_back(timeChart(table.heading.back() + ", ms", kernel["engines"], "program_seconds"));
  }
  report.heading(isTimed ? "Each kernel, in ms" : "Each kernel, in dispatches");
  report.table(table);
  report.barCharts(charts);
}

}  // namespace

Report compareReport(const Json& results) {
  Report report("Stack against register: " + results["program"].get<std::string>());
  report.paragraph(hostText(results));
  Table flags{{"engine", "what it is", "flags"}, 3};
  Engines counted;
  for (const Json& engine : results["engines"]) {
    flags.rows.push_back({engine["name"], engine["description"], joined(engine["flags"])});
    if (!engine["bytecodes"].is_null()) counted.push_back(&engine);
  }
  report.foldedTable("The engines and their flags", flags);
  addRivals(report, results);
  if (results["runs"] != 0) addTimes(report, results);
  if (results.contains("kernels")) addKernels(report, results);
  if (counted.empty()) return report;
  addCounts(report, results, counted);
  addBreakdowns(report, counted);
  return report;
}

}  // namespace tosca::lab
