// Reads options one at a time, into options() and the flags. Errors and warnings have HotSpot's words and go to the
// stream that HotSpot uses, since scripts match them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/flag_table.h"

namespace tosca {

// Each of the bool methods returns false after printing an error.
class OptionParser {
 public:
  explicit OptionParser(bool ignoreUnrecognized) : ignoreUnrecognized_(ignoreUnrecognized) {}

  bool parseEnvironment(const char* variable);
  bool parseAll(std::span<const std::string> options, flags::Flag::Origin origin);
  // Checks the options against each other, and works out what follows from them.
  bool finish();

 private:
  // Each family of options gives nothing if `option` is not one of its own.
  using Verdict = std::optional<bool>;

  bool parse(std::string_view option);
  Verdict parseProperty(std::string_view option);
  Verdict parseFlag(std::string_view option);
  Verdict parseSize(std::string_view option);
  Verdict parseModuleOption(std::string_view option);
  Verdict parseAssertion(std::string_view option);
  Verdict parseLog(std::string_view option);
  Verdict parseShorthand(std::string_view option);
  Verdict parseUnsupported(std::string_view option);

  bool parseFile(const std::string& path, bool holdsFlags);
  bool parseHotSpotFlag(std::string_view name, std::string_view setting);
  void set(std::string_view flag, std::string_view value) const;

  bool ignoreUnrecognized_;
  bool inFile_ = false;
  flags::Flag::Origin origin_ = flags::Flag::Origin::kCommandLine;
};

// Splits at white space outside quotes, and removes the quotes. Nothing if a quote is left open.
std::optional<std::vector<std::string>> splitOptions(std::string_view text, bool hasComments);

}  // namespace tosca
