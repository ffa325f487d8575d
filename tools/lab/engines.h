// An engine is a way to run Java: a launcher and its flags. Tosca's form a ladder, each rung adding one idea.
#pragma once

#include <string_view>

#include "tools/lab/process.h"

namespace tosca::lab {

struct Engine {
  // Whether it is Tosca without its compiler, so that counts and frames are exact.
  bool onlyInterprets() const;

  std::string name;
  std::string launcher;
  Arguments flags;
  std::string description;
  bool isPeer = false;  // another JVM
};

// stack, stack-tos1, stack-tos2, stack-tuned, register, register-tos1, register-tuned, jit.
const std::vector<Engine>& ladder();
// Throws a Failure that lists the names if there is none such.
const Engine& ladderEngine(std::string_view name);

// `names` picks from the ladder, and none means all of it. `custom` are NAME=FLAGS, and `peers` are command lines.
std::vector<Engine> chooseEngines(const Arguments& names, const Arguments& custom, const Arguments& peers);

std::string joined(const Arguments& words, std::string_view separator = " ");

}  // namespace tosca::lab
