// Changing machine code that other processors run. Intel's manual (volume 3, "Handling Self- and Cross-Modifying Code")
// has each of them execute a serialising instruction between the change and its first run. AMD's (volume 2,
// "Cross-Modifying Code") says the same, and also allows one store to an aligned word of eight bytes with no such
// instruction: the others then run the old code or the new, and never a mixture.
#pragma once

#include <cstdint>

namespace tosca::jit {

constexpr int kCallBytes = 5;
constexpr uint32_t kPatchBytes = 8;

// Changes where a call leads while others may run it. The call lies within one aligned word, and its old target stays
// right until the next serializeProcessors().
void redirectCall(uintptr_t returnAddress, uintptr_t target);

// Writes a call over code that no thread is in, with the world stopped. serializeProcessors() must follow.
void writeCall(uintptr_t address, uintptr_t target);

// When it returns, no thread of the process can run an instruction that it fetched before.
void serializeProcessors();

}  // namespace tosca::jit
