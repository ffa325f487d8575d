// What `compare` and `depth` share. Each measures into JSON, and makes its report and its CSV from that alone.
#pragma once

#include <nlohmann/json.hpp>

#include "tools/lab/program.h"
#include "tools/lab/report.h"

namespace tosca::lab {

using Json = nlohmann::ordered_json;

struct ExperimentOptions {
  Arguments engineNames;
  Arguments customEngines;
  Arguments peers;
  Arguments javaArguments;
  std::string encoding = "UTF-8";
  std::string input = "/dev/null";
  double timeoutSeconds = 300;
  int runs = 5;
  std::string jsonFile;
  std::string csvFile;
  std::string htmlFile;
};

struct CompareOptions : ExperimentOptions {
  Arguments methods;
  std::string ignored;
  std::string methodsCsvFile;
  bool skipsCounts = false;
};

struct DepthOptions : ExperimentOptions {
  Arguments stackSizes = {"256k", "1m"};
  bool skipsPeers = false;
  bool skipsThreads = false;
};

void compare(const CompareOptions& options);
void depth(const DepthOptions& options);

// Fails early if the results could not be written. Gives the start of the JSON: its format, and this machine.
Json beginResults(const ExperimentOptions& options);
// Prints the report, and writes the files that were asked for.
void publishResults(const ExperimentOptions& options, const Json& results, const Json& csvRows, const Report& report);

// A column for each member that is a number, a text or a list of words in some row.
std::string csvOf(const Json& rows);
std::string hostText(const Json& results);
int colourOf(const std::string& engine, bool isPeer);
// With commas, or a dash for null.
std::string countText(const Json& number);

// One line on standard error, if that is a terminal, which goes away at the end.
class Progress {
 public:
  explicit Progress(size_t steps) : steps_(steps) {}
  ~Progress();

  void next(const std::string& what);

 private:
  size_t steps_;
  size_t done_ = 0;
};

}  // namespace tosca::lab
