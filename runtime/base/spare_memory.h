// Memory that the VM keeps back for itself. Under `ulimit -v`, `ulimit -d` or strict overcommit, a program can take all
// that the process may have, as stacks, heap, classes or native buffers. The VM must still be able to translate a
// method and to collect, so that the program can catch its OutOfMemoryError and drop what it holds.
//
// The spare memory is mapped and never touched. Where the VM's own allocation fails, a piece is unmapped and the
// allocation is tried again; tools/libjvm/allocator.cpp does that for every malloc and `new`. Any thread may call
// these.
#pragma once

#include <cstddef>

#include "runtime/base/address_map.h"

namespace tosca {

// Comes before taking memory for the program, which must be refused if this is false. One load while none is in use.
[[nodiscard]] bool refillSpareMemory();
// False if none is left for that need. Ordinary ones get half of it, since a program that has run out of threads or
// buffers still needs a few classes and methods to say so.
[[nodiscard]] bool releaseSpareMemory(Need need);

// Comes before the VM makes a small record of which a program may want any number, such as for a loader or an interned
// string. These may go on after classes have had their half, until a quarter is left. Usually one load.
[[nodiscard]] bool hasMemoryForRecords();

// realloc, for memory that the program asks for. It leaves the spare memory alone.
void* resizeForProgram(void* block, size_t bytes);

}  // namespace tosca
