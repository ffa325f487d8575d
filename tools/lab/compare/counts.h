// Adding up the files that -XX:CountsFile writes.
#pragma once

#include <map>

#include "tools/lab/common/json.h"
#include "tools/lab/common/text.h"

namespace tosca::lab {

class Counts {
 public:
  // Shell patterns for Class.method, where the package and the descriptor are optional. None selects all.
  explicit Counts(Strings patterns) : patterns_(std::move(patterns)) {}

  void add(const Json& countsFile);
  bool isEmpty() const { return methods_.empty(); }

  // The totals, and under them the user's, the JDK's, and those by method, opcode, pair and instruction.
  Json json() const;
  // The totals of an engine that cannot count.
  static Json nulls();

 private:
  using Sums = std::map<std::string, Json>;

  bool selects(const std::string& holder, const std::string& name, const std::string& descriptor) const;

  Strings patterns_;
  Sums methods_;
  Sums opcodes_;
  Sums pairs_;
  Sums instructions_;
};

}  // namespace tosca::lab
