// The template interpreter.
//
// At its first call a method is translated to threaded code: instructions that each start with the address of their
// handler, the machine code that carries them out. A handler is generated for one operation with its operands in
// particular places (the stack, a cache register, a local, a constant), so most loads and stores of bytecode cost no
// instruction of their own. docs/architecture.md follows one call through it.
#pragma once

namespace tosca::interp {

// Generates the stubs and fills in tosca::engine. Needs the flags and the code space, and comes before any class loads.
void install();

}  // namespace tosca::interp
