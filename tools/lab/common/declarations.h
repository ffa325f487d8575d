// What a Java source file declares at its top level, found without compiling it.
#pragma once

#include <string>
#include <string_view>

namespace tosca::lab {

// Each is empty if the file has none.
struct Declarations {
  std::string package;
  std::string firstClass;  // the one that `java FILE.java` runs
  std::string publicClass;
};

Declarations findDeclarations(std::string_view text);

}  // namespace tosca::lab
