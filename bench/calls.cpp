// One call of each kind, in the interpreter; with -Xmixed, in compiled code.
#include "bench/micro/embedded_vm.h"

int main(int count, char** arguments) {
  for (const char* name : {"staticCall", "oneReceiver", "fourReceivers", "interfaceCall", "synchronizedCall"}) {
    benchmark::RegisterBenchmark(name, tosca::bench::loop, name);
  }
  return tosca::bench::runBenchmarks(count, arguments, {"-Xint"});
}
