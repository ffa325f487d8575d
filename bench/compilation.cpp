// Compiling the method in micro/Subject.java. With -Xbatch, the call that makes it hot waits for that.
#include "bench/micro/embedded_vm.h"

int main(int count, char** arguments) {
  constexpr int kCopies = 1000;
  constexpr jint kCalls = 150;
  benchmark::RegisterBenchmark("compile", tosca::bench::slowestCall, kCalls)
      ->UseManualTime()
      ->Iterations(kCopies)
      ->Unit(benchmark::kMicrosecond);
  return tosca::bench::runBenchmarks(count, arguments, {"-Xbatch", "-XX:CompileThreshold=100"});
}
