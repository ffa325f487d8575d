// What each instruction's template asks of the register allocator.
#pragma once

#include "jit/code/registers.h"
#include "jit/graph/graph.h"

namespace tosca::jit {

struct Needs {
  RegisterSet clobbered = 0;
  uint8_t temporaries = 0;
  Register result = kInMemory;   // unless any will do
  bool resultMayBeInput = true;  // not if it is written before the inputs have been read
};
Needs needsOf(const Node* node);

// What an input may be other than a register. With kAnything, the template fetches it from wherever it is.
enum Accepts : uint8_t { kOnlyRegister = 0, kImmediate = 1, kMemory = 2, kAnything = 7 };
Accepts acceptsOf(const Node* node, uint32_t input);

bool fitsImmediate(const Node* value);
// A product with a constant such as 31, which a shift and one more instruction make a cycle sooner than `imul`.
bool isShiftAndAdd(const Node* node);
// A select of 1 or 0, which is a `setcc` and needs neither in a register.
bool isFlagSelect(const Node* node);

}  // namespace tosca::jit
