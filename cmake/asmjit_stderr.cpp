// What asmjit's references to `stderr` are renamed to; see libraries.cmake.
#include <cstdio>

FILE* asmjitStderr = stderr;
