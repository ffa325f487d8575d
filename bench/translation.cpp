// Translating the method in micro/Subject.java to threaded code, which happens at its first call.
#include "bench/micro/embedded_vm.h"

int main(int count, char** arguments) {
  constexpr int kCopies = 3000;
  benchmark::RegisterBenchmark("translate", tosca::bench::slowestCall, 1)
      ->UseManualTime()
      ->Iterations(kCopies)
      ->Unit(benchmark::kMicrosecond);
  return tosca::bench::runBenchmarks(count, arguments, {"-Xint"});
}
