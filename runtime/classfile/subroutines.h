// Old compilers made `finally` a subroutine, entered by jsr and left by ret. Giving each call its own copy of the
// subroutine turns both into plain jumps, so that neither the verifier's rules nor any tier has to know them.
#pragma once

#include <optional>

#include "runtime/base/arena.h"
#include "runtime/classfile/class_file.h"

namespace tosca::classfile {

// Whether the code has a jsr or a ret. From version 51 on they are illegal, and the code is not even scanned.
bool usesSubroutines(const ClassFile& file, const Code& code);

struct InlineResult {
  Code code;
  std::optional<Error> error;  // a VerifyError; from inlineSubroutines(), never for a verified method
};

// Equivalent code without jsr, ret or unreachable instructions, in `arena`. A jsr pushes null for its return address.
// Like any code, the result must fit in 65,535 bytes and have at most 65,535 handlers.
InlineResult inlineSubroutines(const Code& code, Arena& arena);

// The same copying cures one other oddity. A stack map may call an operand `top`, and so let an int meet a reference,
// or a long two ints. Nothing can pop that operand, but the tiers and the collector need to know what it is. In the
// result, all paths to an instruction have the same kinds of value on the stack. `code` has passed its stack maps.
InlineResult separateStacks(const ConstantPool& pool, const Code& code, Arena& arena);

}  // namespace tosca::classfile
