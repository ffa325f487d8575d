#include "tools/lab/experiment.h"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

namespace tosca::lab {

namespace {

std::string valueIn(const std::string& path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    size_t start = line.find_first_not_of(" \t:=\"", key.size());
    if (line.starts_with(key) && start != std::string::npos) return line.substr(start, line.find('"', start) - start);
  }
  return "unknown";
}

bool fitsInCell(const Json& value) {
  return value.is_primitive() || (value.is_array() && !value.empty() && value[0].is_string());
}

// A spreadsheet would run a text that starts like a formula, even between quotes.
std::string csvCell(const Json& value) {
  if (value.is_null() || !fitsInCell(value)) return "";
  if (value.is_number() || value.is_boolean()) return value.dump();
  std::string text = value.is_array() ? joined(value.get<Arguments>()) : value.get<std::string>();
  size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && text.find_first_of("=+-@\t\r\n") == first) text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string cell = "\"";
  for (char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace

Json beginResults(const ExperimentOptions& options) {
  for (const std::string& path : {options.jsonFile, options.csvFile, options.htmlFile}) requireWritable(path);
  utsname system{};
  uname(&system);
  return {{"format", 1},
          {"host",
           {{"processor", valueIn("/proc/cpuinfo", "model name")},
            {"processors", std::thread::hardware_concurrency()},
            {"kernel", system.release},
            {"store_bypass", valueIn("/proc/self/status", "Speculation_Store_Bypass")},
            {"tosca", TOSCA_VERSION},
            {"jdk", valueIn(imagePath("jdk/release"), "JAVA_VERSION=")}}},
          {"arguments", options.javaArguments}};
}

std::string hostText(const Json& results) {
  auto text = [&](const char* key) { return results["host"][key].get<std::string>(); };
  return fmt::format("Tosca {} on JDK {}; {} ({} processors); Linux {}; speculative store bypass: {}.", text("tosca"),
                     text("jdk"), text("processor"), results["host"]["processors"].dump(), text("kernel"),
                     text("store_bypass"));
}

void publishResults(const ExperimentOptions& options, const Json& results, const Json& csvRows, const Report& report) {
  std::fputs(report.text().c_str(), stdout);
  std::fflush(stdout);
  auto dump = [&](int indent) { return results.dump(indent, ' ', false, Json::error_handler_t::replace); };
  if (!options.jsonFile.empty()) writeFile(options.jsonFile, dump(1) + "\n");
  if (!options.csvFile.empty()) writeFile(options.csvFile, csvOf(csvRows));
  if (!options.htmlFile.empty()) writeFile(options.htmlFile, report.html(dump(-1)));
}

std::string csvOf(const Json& rows) {
  Arguments columns;
  Arguments nested;
  for (const Json& row : rows) {
    for (const auto& [key, value] : row.items()) {
      Arguments& names = fitsInCell(value) ? columns : nested;
      if (std::ranges::count(names, key) == 0 && !(value.is_array() && value.empty())) names.push_back(key);
    }
  }
  std::erase_if(columns, [&](const std::string& key) { return std::ranges::count(nested, key) != 0; });
  std::string csv = joined(columns, ",") + "\n";
  for (const Json& row : rows) {
    Arguments cells;
    for (const std::string& key : columns) cells.push_back(row.contains(key) ? csvCell(row[key]) : "");
    csv += joined(cells, ",") + "\n";
  }
  return csv;
}

int colourOf(const std::string& engine, bool isPeer) {
  if (isPeer) return 3;
  if (engine.starts_with("stack")) return 0;
  if (engine.starts_with("register")) return 1;
  return engine == "jit" ? 2 : 4;
}

std::string countText(const Json& number) { return number.is_null() ? "-" : withCommas(number.get<double>()); }

Progress::~Progress() {
  if (isatty(STDERR_FILENO) != 0) std::fputs("\r\033[K", stderr);
}

void Progress::next(const std::string& what) {
  if (isatty(STDERR_FILENO) != 0) std::fprintf(stderr, "\r\033[K[%zu/%zu] %.60s", ++done_, steps_, what.c_str());
}

}  // namespace tosca::lab
