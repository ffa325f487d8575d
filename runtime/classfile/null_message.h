// The message of a NullPointerException that the VM raised (JEP 358), worked out from the bytecode afterwards:
//
//   Cannot invoke "String.length()" because "this.name" is null
#pragma once

#include <cstdint>
#include <string>

#include "runtime/classfile/class_file.h"

namespace tosca::classfile {

// `code` is verified and free of subroutines. The result is modified UTF-8. It is empty if the instruction at `bci`
// cannot have met a null, as when the program made the exception itself.
std::string nullPointerMessage(const ClassFile& file, const MethodInfo& method, const Code& code, uint32_t bci);

}  // namespace tosca::classfile
