// The user's program, as the arguments of `java`. A source file is compiled first, so that javac is not measured.
#pragma once

#include "tools/lab/engines.h"
#include "tools/lab/files.h"

namespace tosca::lab {

struct Program {
  // The engine's flags and `extraFlags` come after the program's own options, and so override them.
  Arguments commandOn(const Engine& engine, const Arguments& extraFlags = {}) const;

  std::string name;        // its main class, jar or module
  Arguments options;       // for the VM
  Arguments main;          // the main class, or -jar FILE, or -m MODULE; and then its arguments
  std::string sourceFile;  // if it was one
};

// A .java argument is compiled with -g into `scratch`, which must outlive the Program's runs.
Program prepareProgram(const Arguments& javaArguments, const ScratchFolder& scratch,
                       const std::string& encoding = "UTF-8");

// Compiles those of the lab's own assets together. The Program is the first.
Program prepareBundled(const Arguments& assetNames, const ScratchFolder& scratch);

// What a source file declares at its top level.
struct Declarations {
  std::string mainClass;    // the first, with its package, as `java FILE.java` chooses
  std::string publicClass;  // without its package; empty if none is
};
Declarations findDeclarations(std::string_view text);

}  // namespace tosca::lab
