// One round of loops of simple bytecodes, in the interpreter.
#include "bench/micro/embedded_vm.h"

int main(int count, char** arguments) {
  for (const char* name : {"arithmetic", "arrayElements", "fields", "switches"}) {
    benchmark::RegisterBenchmark(name, tosca::bench::loop, name);
  }
  return tosca::bench::runBenchmarks(count, arguments, {"-Xint"});
}
