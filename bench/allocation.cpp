// One allocation, with its share of the collections.
#include "bench/micro/embedded_vm.h"

int main(int count, char** arguments) {
  for (const char* name : {"shortLivedObject", "shortLivedArray", "survivingObject"}) {
    benchmark::RegisterBenchmark(name, tosca::bench::loop, name);
  }
  return tosca::bench::runBenchmarks(count, arguments, {});
}
